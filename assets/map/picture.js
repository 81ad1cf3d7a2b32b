// A scene under a view: the twin of pipelines/figures/maps/picture.py, which explains the rules.
(window.learnmap ??= {}).picture = (() => {
  const { curves } = window.learnmap;
  const MOST_LABELS = 70;
  const FADED = 0.36;
  const DIMMED = 0.06;
  const MARGIN = [16, 60];

  const isLink = (edge) => edge.source !== edge.target;
  const touches = (edge, place) => edge.source === place || edge.target === place;
  const endsOf = ({ source, target }, boxes) => [boxes[source][0], boxes[source][1], boxes[target][0], boxes[target][1]];

  // With `earlier`, a map of edges to strokes that were drawn, the picture is a quick draft.
  function pictureOf(scene, view, earlier) {
    const count = Math.min(view.actions ?? scene.layout.shown, scene.nodes.length);
    const boxes = boxesOf(scene, view, count);
    const measure = Math.max(scene.measures.indexOf(view.measure), 0);
    const isolated = scene.nodes.slice(0, count).findIndex((node) => node.name === view.isolated);
    const strokes = shownEdges(scene, view, count).map((edge) => {
      const [label, halfWidth, width, prominence] = edge.readings[measure];
      const faded = prominence < view.fade_below;
      const lit = isolated < 0 || touches(edge, isolated);
      const opacity = faded ? (isolated < 0 ? FADED : 2 * FADED) : 0.68 + 0.035 * width;
      return { edge, label, halfWidth, width, faded, lit, loop: !isLink(edge), opacity: lit ? opacity : DIMMED };
    });
    (earlier ? draft : arrange)(strokes, boxes, earlier);
    const lit = strokes.filter((stroke) => stroke.lit);
    const near = (place) => isolated < 0 || place === isolated || lit.some(({ edge }) => touches(edge, place));
    return {
      boxes,
      strokes,
      dimmed: boxes.map((_, place) => !near(place)),
      bounds: boundsOf(boxes, strokes),
      caption: captionOf(scene, count, strokes),
    };
  }

  function arrange(strokes, boxes) {
    const links = strokes.filter((stroke) => !stroke.loop);
    curves.chooseRoutes(boxes, links.map((stroke) => stroke.edge)).forEach((route, index) => {
      links[index].route = route;
      shape(links[index], boxes);
    });
    const traffic = links.flatMap((stroke) => stroke.points);
    for (const stroke of strokes.filter((one) => one.loop)) {
      stroke.route = curves.chooseLoopSpot(boxes, stroke.edge.source, traffic);
      shape(stroke, boxes);
      traffic.push(...stroke.points);
    }
    const lit = strokes.filter((stroke) => stroke.lit);
    curves.chooseLabelSpots(lit.slice(0, MOST_LABELS), boxes).forEach((spot, index) => {
      lit[index].labelSpot = spot;
      shape(lit[index], boxes);
    });
  }

  // Strokes keep their earlier routes and labels, and new ones take the plainest route and no label.
  function draft(strokes, boxes, earlier) {
    for (const stroke of strokes) {
      const { edge, loop } = stroke;
      const plain = { route: loop ? curves.LOOP_SPOTS[0] : curves.ROUTES[0] };
      const { route, labelSpot, ends, arrow, head, labelBox, points } = earlier.get(edge) ?? plain;
      Object.assign(stroke, { route, labelSpot, ends, arrow, head, labelBox, points });
      if (!ends || endsOf(edge, boxes).some((value, index) => value !== ends[index])) shape(stroke, boxes);
      earlier.set(edge, stroke);
    }
  }

  // Lays a stroke along the route that it has; a drag needs no more than this.
  function shape(stroke, boxes) {
    const { edge, width, route } = stroke;
    stroke.arrow = stroke.loop
      ? curves.loopArrow(boxes[edge.source], width, route)
      : curves.linkArrow(boxes[edge.source], boxes[edge.target], width, route);
    stroke.ends = endsOf(edge, boxes);
    stroke.points = curves.pointsOn(stroke.arrow);
    stroke.head = curves.arrowhead(stroke.arrow, width);
    stroke.labelBox = stroke.labelSpot >= 0 ? curves.labelSpots(stroke)[stroke.labelSpot] : null;
  }

  function boxesOf(scene, view, count) {
    const points = view.layout === "circle" ? scene.layout.circles[count - 1] : scene.layout[view.layout];
    const nodes = scene.nodes.slice(0, count);
    const pinned = nodes.map(({ name }) => Object.hasOwn(view.positions, name));
    const boxes = nodes.map(({ name, hw, hh }, place) => [
      ...(pinned[place] ? view.positions[name] : points[place]), hw, hh,
    ]);
    // A node that joins a map arranged by hand steps down until it has room.
    const settled = boxes.filter((_, place) => pinned[place]);
    for (const box of boxes.filter((_, place) => !pinned[place])) {
      while (settled.some((other) => curves.overlap(box, other))) box[1] += 70;
      settled.push(box);
    }
    return boxes;
  }

  function shownEdges(scene, view, count) {
    const edges = scene.edges.filter(
      (edge) => Math.max(edge.source, edge.target) < count && (view.loops || isLink(edge)),
    );
    const links = edges.filter(isLink);
    const strong = links.filter((edge) => edge.weight >= view.hide_below);
    const left = new Set(strong.map((edge) => edge.source));
    const entered = new Set(strong.map((edge) => edge.target));
    const kept = new Set();
    for (const edge of view.keep_strongest ? links.sort((a, b) => b.count - a.count) : []) {
      if (left.has(edge.source) && entered.has(edge.target)) continue;
      kept.add(edge);
      left.add(edge.source);
      entered.add(edge.target);
    }
    return edges.filter((edge) => edge.weight >= view.hide_below || kept.has(edge));
  }

  function boundsOf(boxes, strokes) {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    const include = (point, halfWidth, halfHeight) => {
      left = Math.min(left, point[0] - halfWidth);
      top = Math.min(top, point[1] - halfHeight);
      right = Math.max(right, point[0] + halfWidth);
      bottom = Math.max(bottom, point[1] + halfHeight);
    };
    for (const box of boxes) include(box, box[2] + MARGIN[0], box[3] + MARGIN[1]);
    for (const { labelBox, points } of strokes) {
      if (labelBox) include(labelBox, labelBox[2] + 4, labelBox[3] + 4);
      for (const point of points) include(point, 10, 10);
    }
    [left, top] = [Math.floor(left), Math.floor(top)];
    return [left, top, Math.ceil(right) - left, Math.ceil(bottom) - top];
  }

  function captionOf(scene, count, strokes) {
    const number = (value) => value.toLocaleString("en-US");
    const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
    const actions =
      count < scene.actionCount
        ? `the ${count} most frequent of ${number(scene.actionCount)} ${scene.noun}s`
        : counted(count, scene.noun);
    const caption = `Showing ${actions} and ${counted(strokes.length, "arrow")}.`;
    if (!scene.transitions) return caption;
    const hidden = strokes.reduce((rest, { edge }) => rest - edge.count, scene.transitions);
    if (!hidden) return `${caption} No transition is hidden.`;
    const tenths = Math.min(Math.floor((1000 * hidden) / scene.transitions + 0.5), 999);
    const share = tenths ? `${tenths / 10}%` : "Under 0.1%";
    return `${caption} ${share} of the ${number(scene.transitions)} transitions are hidden.`;
  }

  return { pictureOf, shape, touches };
})();

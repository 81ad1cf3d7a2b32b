// The shapes of edges and the places of their labels: the twin of pipelines/figures/maps/curves.py,
// which explains them. A box is [x, y, half width, half height].
(window.learnmap ??= {}).curves = (() => {
  const CORNER = 20;
  const LANE = 6;
  const BENDS = [0.12, 0.2, 0.04, 0.3, -0.16, -0.25, 0.42, -0.36, 0.56, -0.49];
  const SHIFTS = [0, -26, 26];
  const ROUTES = BENDS.flatMap((bend, rank) =>
    SHIFTS.map((shift) => ({ bend, shift, cost: (rank * (rank + 3)) / 2 + 3 * (shift !== 0) })),
  );
  const MOST_ROUTED = 120;
  const HIT_COST = 60;
  const CROSSING_COST = 9;
  const ELBOW_ROOM = 20;
  const CORNER_STOPS = [0, 0.25, 0.5, 0.75, 1];
  const LOOP_SPOTS = [[0, -1], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]];
  const LABEL_STOPS = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82];
  const OFF_THE_LINE = [-17, 17];
  const LABEL_HALF_HEIGHT = 8;
  const SAMPLES = Array.from({ length: 23 }, (_, index) => (index + 1) / 24);
  const HALVINGS = 14;

  const { abs, floor, max, min, sign, sqrt } = Math;
  const length = (x, y) => sqrt(x * x + y * y);
  const gap = (a, b) => length(a[0] - b[0], a[1] - b[1]);
  const both = (coordinate) => [coordinate(0), coordinate(1)];
  const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
  const headLength = (width) => 7 + 1.1 * width;
  const within = (point, box, margin) =>
    abs(point[0] - box[0]) < box[2] + margin && abs(point[1] - box[1]) < box[3] + margin;
  const overlap = (a, b) => abs(a[0] - b[0]) < a[2] + b[2] + 2 && abs(a[1] - b[1]) < a[3] + b[3] + 2;
  const distance = ([x, y], box) =>
    length(max(abs(x - box[0]) - box[2] + CORNER, 0), max(abs(y - box[1]) - box[3] + CORNER, 0)) - CORNER;

  // The first of the cheapest. `cost` is told the cost to beat, so that it can give up early.
  function cheapest(choices, cost) {
    let best;
    let lowest = Infinity;
    for (const choice of choices) {
      const price = cost(choice, lowest);
      if (price < lowest) [best, lowest] = [choice, price];
    }
    return best;
  }

  function halve(low, high, tooEarly) {
    for (let step = 0; step < HALVINGS; step++) {
      const middle = (low + high) / 2;
      if (tooEarly(middle)) low = middle;
      else high = middle;
    }
    return low;
  }

  function anchor(box, other, shift) {
    const reach = box[2] - box[3];
    return [box[0] + min(max((other[0] - box[0]) * 0.12 + shift, -reach), reach), box[1]];
  }

  function course(source, target, route) {
    const from = anchor(source, target, 0);
    const to = anchor(target, source, route.shift);
    const normal = [to[1] - from[1], from[0] - to[0]];
    const lane = both((i) => (normal[i] / max(length(...normal), 1)) * LANE);
    const start = both((i) => from[i] + lane[i]);
    const end = both((i) => to[i] + lane[i]);
    const control = both((i) => (start[i] + end[i]) / 2 + normal[i] * route.bend);
    const at = (t, s = 1 - t) => both((i) => s * s * start[i] + 2 * s * t * control[i] + t * t * end[i]);
    const leaves = halve(0, 0.5, (t) => distance(at(t), source) < 1);
    const arrives = halve(0.5, 1, (t) => distance(at(t), target) > 4);
    return { at, leaves, arrives };
  }

  const isLeft = (a, b, point) => (b[0] - a[0]) * (point[1] - a[1]) > (b[1] - a[1]) * (point[0] - a[0]);
  const cross = ([a, b], [c, d]) => isLeft(a, b, c) !== isLeft(a, b, d) && isLeft(c, d, a) !== isLeft(c, d, b);

  function chooseRoutes(boxes, links) {
    const ends = [];
    const pieces = [];
    const jostling = (point) => sum(ends, (end) => floor(max(ELBOW_ROOM - gap(point, end), 0)));
    const cornersOf = ({ at, leaves, arrives }) => CORNER_STOPS.map((stop) => at(leaves + (arrives - leaves) * stop));
    const piecesOf = (corners) => corners.slice(1).map((corner, index) => [corners[index], corner]);
    return links.map(({ source, target }, index) => {
      if (index >= MOST_ROUTED) return ROUTES[0];
      const others = boxes.filter((_, place) => place !== source && place !== target);
      const best = cheapest(ROUTES, (route, toBeat) => {
        const way = course(boxes[source], boxes[target], route);
        const corners = cornersOf(way);
        const hits = sum(SAMPLES.map((t) => way.at(t)), (point) => sum(others, (box) => within(point, box, 9)));
        const cost = route.cost + HIT_COST * hits + jostling(corners[0]) + 2 * jostling(corners.at(-1));
        if (cost >= toBeat) return cost;
        return cost + CROSSING_COST * sum(piecesOf(corners), (piece) => sum(pieces, (other) => cross(piece, other)));
      });
      const corners = cornersOf(course(boxes[source], boxes[target], best));
      ends.push(corners[0], corners.at(-1));
      pieces.push(...piecesOf(corners));
      return best;
    });
  }

  function linkArrow(source, target, width, route) {
    const { at, leaves, arrives } = course(source, target, route);
    const tip = at(arrives);
    const stops = halve(leaves, arrives, (t) => gap(at(t), tip) > headLength(width));
    const [first, last, half] = [at(leaves), at(stops), at((leaves + stops) / 2)];
    const middle = both((i) => 2 * half[i] - (first[i] + last[i]) / 2);
    const towards = (end) => both((i) => (end[i] + 2 * middle[i]) / 3);
    return [first, towards(first), towards(last), last, tip];
  }

  const loopFoot = (box, [along, side]) => [box[0] + along * max(box[2] - 34, 0), box[1] + side * (box[3] + 1), side];

  function chooseLoopSpot(boxes, place, traffic) {
    return cheapest(LOOP_SPOTS, (spot) => {
      const [x, y, side] = loopFoot(boxes[place], spot);
      const room = [x, y + side * 26, 26, 24];
      return sum(traffic, (point) => within(point, room, 2)) + 100 * sum(boxes, (box) => overlap(room, box));
    });
  }

  function loopArrow(box, width, spot) {
    const [x, y, side] = loopFoot(box, spot);
    const tip = [x + 11, y + side * 2];
    const last = [tip[0] + 0.34 * headLength(width), tip[1] + side * 0.94 * headLength(width)];
    return [[x - 12, y], [x - 31, y + side * 42], [x + 24, y + side * 42], last, tip];
  }

  function pointsOn([a, b, c, d], stops = SAMPLES) {
    return stops.map((t) => {
      const s = 1 - t;
      return both((i) => s * s * s * a[i] + 3 * s * s * t * b[i] + 3 * s * t * t * c[i] + t * t * t * d[i]);
    });
  }

  function labelSpots({ arrow, loop, halfWidth }) {
    const [x, y] = arrow[0];
    const side = sign(arrow[1][1] - y);
    const along = pointsOn(arrow, LABEL_STOPS);
    const centres = loop
      ? [[x + 11, y + side * 46], [x + 34 + halfWidth, y + side * 22], [x - 11 - halfWidth, y + side * 22]]
      : [...along, ...OFF_THE_LINE.map((rise) => [along[0][0], along[0][1] + rise])];
    return centres.map((centre) => [...centre, halfWidth, LABEL_HALF_HEIGHT]);
  }

  // For each stroke, which of its label's spots to use, or -1.
  function chooseLabelSpots(strokes, boxes) {
    const traffic = strokes.map(({ points }) => points);
    const heads = strokes.map(({ arrow }) => both((i) => (arrow[3][i] + arrow[4][i]) / 2));
    const taken = [...boxes];
    return strokes.map((stroke, index) => {
      const spots = stroke.halfWidth ? labelSpots(stroke) : [];
      const best = cheapest(spots, (spot, toBeat) => {
        if (toBeat === 0 || taken.some((box) => overlap(spot, box))) return Infinity;
        const crossing = (points) => (points === traffic[index] ? 0 : sum(points, (point) => within(point, spot, 4)));
        const offTheLine = spots.indexOf(spot) >= LABEL_STOPS.length;
        return sum(traffic, crossing) + 5 * sum(heads, (head) => within(head, spot, 5)) + 4 * offTheLine;
      });
      if (best) taken.push(best);
      return spots.indexOf(best);
    });
  }

  function arrowhead([, , , base, tip], width) {
    const ahead = both((i) => (tip[i] - base[i]) / max(gap(tip, base), 0.01));
    const across = [ahead[1], -ahead[0]].map((part) => part * (3.5 + 0.75 * width));
    const corner = (back, out) => both((i) => base[i] - back * ahead[i] + out * across[i]);
    return [tip, corner(2, 1), corner(0.4, 0), corner(2, -1)];
  }

  return {
    LOOP_SPOTS, ROUTES,
    arrowhead, chooseLabelSpots, chooseLoopSpot, chooseRoutes, labelSpots, linkArrow, loopArrow, overlap, pointsOn,
  };
})();

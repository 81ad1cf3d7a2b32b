// Mouse, touch and keyboard on a map. Plain scrolling and one-finger swipes stay with the page.
(window.learnmap ??= {}).addGestures = (widget) => {
  const { canvas } = widget;
  const { stage, svg } = canvas;
  const CLICK_SLOP = 4;
  const ZOOM_STEP = 1.4;
  const KEY_STEP = 20;
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const ZOOM_KEYS = { "+": "in", "=": "in", "-": "out", 0: "fit" };
  const tooltip = stage.querySelector(".lm-tooltip");
  const pointers = new Map();
  let press = null;
  let explored = null; // the node whose edges the E key steps through

  const zoom = (way) => (way === "fit" ? canvas.look(null) : canvas.zoom(way === "in" ? ZOOM_STEP : 1 / ZOOM_STEP));
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

  function explain(thing, at, hint) {
    tooltip.hidden = !thing;
    if (!thing) return;
    const { nodes } = widget.scene;
    const { edge, place } = thing;
    const title = edge ? `${nodes[edge.source].name} → ${nodes[edge.target].name}` : nodes[place].name;
    const line = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
    const lines = (edge ?? nodes[place]).tooltip.map((text) => line("div", text));
    tooltip.replaceChildren(line("strong", title), ...lines, ...(hint ? [line("small", hint)] : []));
    const frame = stage.getBoundingClientRect();
    const beside = (point, size, room) => Math.max(point + 14 + size < room ? point + 14 : point - 14 - size, 4);
    tooltip.style.left = `${beside(at.clientX - frame.left, tooltip.offsetWidth, frame.width)}px`;
    tooltip.style.top = `${beside(at.clientY - frame.top, tooltip.offsetHeight, frame.height)}px`;
  }

  svg.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pointers.set(event.pointerId, event);
    svg.setPointerCapture(event.pointerId);
    if (pointers.size > 1) {
      press.pinched = true;
      return;
    }
    const thing = canvas.thingAt(event.target);
    press = { thing, start: event, box: widget.picture.boxes[thing?.place]?.slice() };
  });

  svg.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return explain(canvas.thingAt(event.target), event);
    if (pointers.size === 1 && !press.moved && apart(event, press.start) < CLICK_SLOP) return;
    pointers.set(event.pointerId, event);
    press.moved = true;
    explain(null);
    const other = [...pointers.values()].find((one) => one !== event);
    const [dx, dy] = [event.clientX - before.clientX, event.clientY - before.clientY];
    if (other) {
      canvas.zoom(apart(event, other) / (apart(before, other) || 1), other);
    } else if (press.box && !press.pinched) {
      const { scale } = canvas.camera;
      const x = press.box[0] + (event.clientX - press.start.clientX) / scale;
      const y = press.box[1] + (event.clientY - press.start.clientY) / scale;
      press.dragged = true;
      widget.drag(press.thing.place, x, y);
    } else if (canvas.zoomed || event.pointerType === "mouse") {
      canvas.pan(dx, dy);
    }
  });

  function release(event) {
    if (!pointers.delete(event.pointerId) || pointers.size) return;
    if (press.dragged) widget.drop();
    else if (event.type === "pointerup" && !press.moved && !press.pinched) {
      widget.select(press.thing);
      if (event.pointerType === "touch") explain(press.thing, event);
    }
    press = null;
  }
  svg.addEventListener("pointerup", release);
  svg.addEventListener("pointercancel", release);
  svg.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && explain(null));

  // touch-action cannot tell a node from the background of its SVG.
  const claimTouch = (event) => {
    if (event.cancelable && (event.touches.length > 1 || event.target.closest(".lm-node"))) event.preventDefault();
  };
  svg.addEventListener("touchstart", claimTouch, { passive: false });

  const wheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    canvas.zoom(Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 120), event);
  };
  svg.addEventListener("wheel", wheel, { passive: false });

  for (const button of widget.root.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoom(button.dataset.zoom));
  }

  // On the stage, because an SVG element that listens for focus becomes a tab stop.
  stage.addEventListener("focusin", ({ target }) => {
    const thing = canvas.thingAt(target);
    if (!thing || press || !target.matches(":focus-visible")) return;
    const { left, right, top, bottom } = target.getBoundingClientRect();
    const frame = stage.getBoundingClientRect();
    if (left < frame.left || right > frame.right || top < frame.top || bottom > frame.bottom) canvas.look(null);
    const box = target.getBoundingClientRect();
    explain(thing, { clientX: box.right - 14, clientY: box.bottom - 8 }, widget.scene.keys);
  });
  stage.addEventListener("focusout", () => explain(null));

  function stepThroughEdges({ place, edge }, step) {
    explored = place ?? explored ?? edge.source;
    const { touches } = window.learnmap.picture;
    const edges = widget.picture.strokes.map((stroke) => stroke.edge).filter((one) => touches(one, explored));
    const stops = [canvas.nodes[explored], ...edges.map((one) => canvas.elementsOf(one).group)];
    stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus({ preventScroll: true });
  }

  widget.root.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest(".lm-controls")) return;
    const thing = canvas.thingAt(event.target);
    const arrow = ARROWS[event.key]?.map((way) => way * KEY_STEP);
    if (event.key in ZOOM_KEYS) zoom(ZOOM_KEYS[event.key]);
    else if (event.key === "Escape") widget.select(null);
    else if (thing && [" ", "Enter"].includes(event.key)) widget.select(thing);
    else if (thing && event.key.toLowerCase() === "e") stepThroughEdges(thing, event.shiftKey ? -1 : 1);
    else if (arrow && thing && !thing.edge) {
      const [x, y] = widget.picture.boxes[thing.place];
      widget.drag(thing.place, x + arrow[0], y + arrow[1]);
      widget.drop();
    } else if (arrow && canvas.zoomed) canvas.pan(-2 * arrow[0], -2 * arrow[1]);
    else return;
    if (arrow || event.key === "Escape") explain(null);
    event.preventDefault();
    event.stopPropagation(); // a notebook has its own uses for these keys
  });
};

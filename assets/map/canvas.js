// The SVG of one map: painting a picture on it, and the camera that looks at it.
(window.learnmap ??= {}).Canvas = class {
  static LARGEST_FIT = 1.25;
  static SMALLEST_LEGIBLE = 0.8; // below it, a phone shows fewer and larger labels
  static CLOSEST = 3;

  constructor(stage, scene) {
    this.stage = stage;
    this.scene = scene;
    this.svg = stage.querySelector(".lm-canvas");
    this.edgeLayer = this.svg.querySelector(".lm-edges");
    this.labelLayer = this.svg.querySelector(".lm-labels");
    this.nodes = [...this.svg.querySelectorAll(".lm-node")];
    this.svg.querySelector(".lm-nodes").append(...this.nodes);
    this.edges = new Map(); // edge -> its elements, made when it is first shown
    this.things = new Map(); // element -> the node or edge that it stands for
    this.nodes.forEach((element, place) => {
      const { name, tooltip } = scene.nodes[place];
      this.things.set(element, { place });
      // Voice control finds a card by the words on it, so they come first.
      const shown = element.textContent;
      const label = [shown, ...(shown.startsWith(name) ? [] : [name]), ...tooltip].join(". ");
      this.set(element, { tabindex: 0, role: "button", "aria-label": label });
    });
  }

  set(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  add(parent, tag, attributes) {
    const element = this.set(document.createElementNS(this.svg.namespaceURI, tag), attributes);
    parent?.append(element);
    return element;
  }

  thingAt(target) {
    return this.things.get(target.closest(".lm-node, .lm-edge, .lm-label"));
  }

  elementsOf(edge) {
    if (!this.edges.has(edge)) {
      const [source, target] = [edge.source, edge.target].map((place) => this.scene.nodes[place].name);
      const group = this.add(null, "g", {
        class: "lm-edge", stroke: edge.colour, fill: edge.colour, tabindex: -1, role: "button",
        "aria-label": [`${source} to ${target}`, ...edge.tooltip].join(". "),
        "data-source": source, "data-target": target,
      });
      const label = this.add(null, "g", { class: "lm-label" });
      this.edges.set(edge, {
        group,
        label,
        reach: this.add(group, "path", { class: "lm-reach" }),
        line: this.add(group, "path", { class: "lm-line", fill: "none", "stroke-dasharray": edge.dash }),
        head: this.add(group, "path", { class: "lm-head", stroke: "none" }),
        pill: this.add(label, "rect", { class: "lm-paper" }),
        text: this.add(label, "text", { y: 4 }),
      });
      this.things.set(group, { edge }).set(label, { edge });
    }
    return this.edges.get(edge);
  }

  paint(picture, isolated, selectedEdge) {
    this.nodes.forEach((element, place) => {
      this.set(element, {
        display: place < picture.boxes.length ? "inline" : "none",
        "aria-pressed": this.scene.nodes[place].name === isolated,
      });
      element.querySelector(".lm-face").setAttribute("opacity", picture.dimmed[place] ? 0.25 : 1);
    });
    picture.boxes.forEach((box, place) => this.moveNode(place, box));
    const lightestFirst = [...picture.strokes].reverse();
    for (const stroke of lightestFirst) {
      this.styleStroke(stroke, stroke.edge === selectedEdge);
      this.moveStroke(stroke);
    }
    const elements = (strokes, part) => strokes.map(({ edge }) => this.elementsOf(edge)[part]);
    this.fill(this.edgeLayer, elements(lightestFirst, "group"));
    this.fill(this.labelLayer, elements(lightestFirst.filter((stroke) => stroke.labelBox), "label"));
    this.bounds = picture.bounds;
  }

  // What stays is left in place, so that it keeps its focus and the browser need not style it again.
  fill(layer, elements) {
    const wanted = new Set(elements);
    for (const child of [...layer.childNodes]) if (!wanted.has(child)) child.remove();
    let next = layer.firstChild;
    for (const element of elements) {
      if (element === next) next = next.nextSibling;
      else layer.insertBefore(element, next);
    }
  }

  styleStroke({ edge, opacity, lit, faded, width, label: words }, selected) {
    const elements = this.elementsOf(edge);
    const style = `${opacity} ${lit} ${faded} ${width} ${words} ${selected}`;
    if (elements.style === style) return;
    elements.style = style;
    const { group, line, label, text } = elements;
    this.set(group, { "stroke-opacity": opacity.toFixed(3), "fill-opacity": opacity.toFixed(3), "aria-pressed": selected });
    group.classList.toggle("lm-dimmed", !lit);
    group.classList.toggle("lm-faded", faded);
    line.setAttribute("stroke-width", width);
    label.classList.toggle("lm-faded", faded);
    label.classList.toggle("lm-selected", selected);
    text.textContent = words;
  }

  moveNode(place, [x, y]) {
    this.nodes[place].setAttribute("transform", `translate(${x} ${y})`);
  }

  moveStroke({ edge, loop, arrow, head, labelBox }) {
    const elements = this.elementsOf(edge);
    if (elements.arrow === arrow) return;
    elements.arrow = arrow;
    const pairs = (points) => points.flat().map((value) => value.toFixed(1)).join(" ");
    const path = `M${pairs(arrow.slice(0, 1))}C${pairs(arrow.slice(1, 4))}`;
    elements.line.setAttribute("d", path);
    elements.reach.setAttribute("d", path);
    elements.head.setAttribute("d", `M${pairs(head)}Z`);
    if (!labelBox) return;
    const [x, y, hw, hh] = labelBox;
    const span = Math.hypot(arrow[4][0] - arrow[0][0], arrow[4][1] - arrow[0][1]);
    elements.label.classList.toggle("lm-cramped", !loop && span < 5 * hw);
    elements.label.setAttribute("transform", `translate(${pairs([[x, y]])})`);
    this.set(elements.pill, { x: -hw, y: -hh, width: 2 * hw, height: 2 * hh, rx: hh });
  }

  // The style sheet picks between these: it keeps to the window's height unless words would get too small.
  sizeStage() {
    const { LARGEST_FIT, SMALLEST_LEGIBLE } = this.constructor;
    const height = (scale) => Math.min(this.stage.clientWidth / this.bounds[2], scale) * this.bounds[3];
    this.stage.style.setProperty("--lm-natural-height", `${Math.round(height(LARGEST_FIT)) + 16}px`);
    this.stage.style.setProperty("--lm-legible-height", `${Math.round(height(SMALLEST_LEGIBLE))}px`);
  }

  whole() {
    const [left, top, width, height] = this.bounds;
    const { clientWidth, clientHeight } = this.stage;
    const scale = Math.min(clientWidth / width, clientHeight / height, this.constructor.LARGEST_FIT);
    return { x: left + width / 2, y: top + height / 2, scale };
  }

  seesEverything() {
    const [left, top, width, height] = this.bounds;
    const seen = this.svg.viewBox.baseVal;
    const holds = (from, size, start, room) => from >= start - 1 && from + size <= start + room + 1;
    return holds(left, width, seen.x, seen.width) && holds(top, height, seen.y, seen.height);
  }

  // `camera` is the point in the middle and the pixels per unit; null shows the whole picture.
  look(camera) {
    this.zoomed = Boolean(camera);
    this.camera = camera ?? this.whole();
    this.stage.classList.toggle("lm-zoomed", this.zoomed);
    const { x, y, scale } = this.camera;
    this.stage.classList.toggle("lm-small", scale < this.constructor.SMALLEST_LEGIBLE);
    const [width, height] = [this.stage.clientWidth / scale, this.stage.clientHeight / scale];
    if (width && height) this.svg.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
  }

  pan(dx, dy) {
    const { x, y, scale } = this.camera;
    const [left, top, width, height] = this.bounds;
    const keep = (value, low, size) => Math.min(Math.max(value, low), low + size);
    this.look({ x: keep(x - dx / scale, left, width), y: keep(y - dy / scale, top, height), scale });
  }

  // What is under the point (clientX, clientY) stays there.
  zoom(factor, about) {
    const { x, y, scale } = this.camera;
    const next = Math.min(scale * factor, this.constructor.CLOSEST);
    if (next <= this.whole().scale * 1.001 && factor < 1) return this.look(null);
    const frame = this.stage.getBoundingClientRect();
    const dx = about ? about.clientX - frame.left - frame.width / 2 : 0;
    const dy = about ? about.clientY - frame.top - frame.height / 2 : 0;
    const shift = 1 / scale - 1 / next;
    return this.look({ x: x + dx * shift, y: y + dy * shift, scale: next });
  }
};

// Brings every .lm-map in the document to life, now or when it appears. See docs/dashboard.md.
(() => {
  const learnmap = window.learnmap;
  if (learnmap.mapView) return; // a notebook brings the scripts once per map

  const NARROW = 560;
  const FARTHEST = 10000;
  const MOST_UNDRAFTED = 200; // edges
  const REST_MILLISECONDS = 200;
  const LINKED = ["layout", "actions", "positions"];
  const THRESHOLDS = [1, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.12, 0.1, 0.08, 0.07, 0.06, 0.05, 0.04, 0.03, 0.02, 0.01, 0.005, 0];
  const widgets = new Map(); // element -> widget
  // Only what the user changed is remembered, so a new scene's other defaults still apply.
  const memories = new Map();

  function memory(kind, name) {
    if (!name) return {};
    const id = `${kind} ${name}`;
    if (!memories.has(id)) memories.set(id, {});
    return memories.get(id);
  }

  class Widget {
    constructor(root) {
      this.root = root;
      this.key = root.dataset.key;
      this.scene = JSON.parse(root.dataset.scene);
      this.own = memory("key", this.key);
      this.shared = root.dataset.link ? memory("link", root.dataset.link) : this.own;
      this.canvas = new learnmap.Canvas(root.querySelector(".lm-stage"), this.scene);
      this.inputs = [...root.querySelectorAll("[data-setting]")];
      const { hide_below, fade_below } = this.scene.view;
      const thresholds = [...new Set([...THRESHOLDS, hide_below, fade_below])].sort((a, b) => b - a);
      // What each stop of each slider stands for.
      this.stops = {
        actions: this.scene.nodes.map((_, place) => place + 1),
        hide_below: thresholds,
        fade_below: [...thresholds].reverse(),
      };
      this.addControls();
      learnmap.addGestures(this);
      root.classList.add("lm-live");
      this.resize();
      this.observer = new ResizeObserver(() => requestAnimationFrame(() => this.resize()));
      this.observer.observe(this.canvas.stage);
    }

    get settings() {
      const { scene } = this;
      const narrow = this.width > 0 && this.width < NARROW && scene.view.layout === "network";
      const { selectedEdge, ...chosen } = { ...this.own, ...this.shared };
      const settings = { ...scene.view, ...(narrow && { layout: "tall" }), ...chosen };
      if (!scene.measures.includes(settings.measure)) settings.measure = scene.measures[0];
      return settings;
    }

    // Everything that Python needs to draw the same picture.
    view() {
      const { boxes } = this.picture;
      const positions = Object.fromEntries(boxes.map(([x, y], place) => [this.scene.nodes[place].name, [x, y]]));
      return { ...this.settings, actions: boxes.length, positions };
    }

    family() {
      return [...widgets.values()].filter((other) => other.shared === this.shared);
    }

    namesOf(edge) {
      return { source: this.scene.nodes[edge.source].name, target: this.scene.nodes[edge.target].name };
    }

    get selectedEdge() {
      const chosen = this.own.selectedEdge;
      const isChosen = ({ source, target }) => source === chosen.source && target === chosen.target;
      return chosen && this.scene.edges.find((edge) => isChosen(this.namesOf(edge)));
    }

    tell(type, detail) {
      this.root.dispatchEvent(new CustomEvent(`learnmap:${type}`, { bubbles: true, detail: { key: this.key, ...detail } }));
    }

    // A large map is drafted while a slider moves, and finished when it rests.
    draw(sliding = false) {
      const { settings, canvas } = this;
      const drafting = sliding && this.scene.edges.length > MOST_UNDRAFTED;
      clearTimeout(this.finishing);
      if (drafting) this.finishing = setTimeout(() => this.refresh([this], {}), REST_MILLISECONDS);
      this.drafted = drafting ? (this.drafted ?? new Map(this.picture.strokes.map((one) => [one.edge, one]))) : null;
      this.picture = learnmap.picture.pictureOf(this.scene, settings, this.drafted);
      canvas.paint(this.picture, settings.isolated, this.selectedEdge);
      canvas.stage.classList.toggle("lm-tall", settings.layout === "tall");
      this.root.querySelector(".lm-caption").textContent = this.picture.caption;
      this.showSettings({ ...settings, actions: this.picture.boxes.length });
    }

    resize() {
      const { canvas } = this;
      if (!this.root.isConnected) return;
      if (this.width !== canvas.stage.clientWidth) {
        const layout = this.picture && this.settings.layout;
        this.width = canvas.stage.clientWidth;
        if (layout !== this.settings.layout) {
          this.draw();
          this.announce();
        }
        canvas.sizeStage();
      }
      canvas.look(canvas.zoomed ? canvas.camera : null);
    }

    announce() {
      this.tell("view", { view: this.view() });
    }

    // `settled` is false while a slider is still being moved.
    change(settings, settled = true) {
      for (const [name, value] of Object.entries(settings)) {
        (LINKED.includes(name) ? this.shared : this.own)[name] = value;
      }
      const linked = LINKED.some((name) => name in settings);
      this.refresh(linked ? this.family() : [this], { settled, sliding: !settled, rearranged: linked && settled });
    }

    refresh(affected, { settled, sliding, rearranged }) {
      for (const widget of affected) {
        const { canvas } = widget;
        widget.draw(sliding);
        if (rearranged) canvas.sizeStage();
        // A still camera spares the browser from laying out and painting what did not change.
        if (!widget.drafted) canvas.look(canvas.zoomed && !rearranged ? canvas.camera : null);
        if (settled) widget.announce();
      }
    }

    reset() {
      for (const store of [this.own, this.shared]) for (const name of Object.keys(store)) delete store[name];
      this.refresh(this.family(), { settled: true, rearranged: true });
      this.tell("select", { kind: null });
    }

    // Choosing what is already chosen, or nothing, clears the choice.
    select(thing) {
      const { isolated } = this.settings;
      const name = this.scene.nodes[thing?.place]?.name;
      const edge = thing?.edge && thing.edge !== this.selectedEdge ? this.namesOf(thing.edge) : null;
      const node = thing?.edge ? isolated : name === isolated ? null : (name ?? null);
      if (!edge && !this.own.selectedEdge && node === isolated) return;
      this.change({ isolated: node, selectedEdge: edge });
      this.tell("select", edge ? { kind: "edge", ...edge } : node === null ? { kind: null } : { kind: "node", name: node });
    }

    drag(place, ...point) {
      const { name } = this.scene.nodes[place];
      const [x, y] = point.map((value) => Math.round(Math.max(-FARTHEST, Math.min(value, FARTHEST))));
      for (const { scene, picture, canvas } of this.family()) {
        const moved = scene.layout.names.indexOf(name);
        if (!picture.boxes[moved]) continue;
        picture.boxes[moved].splice(0, 2, x, y);
        canvas.moveNode(moved, [x, y]);
        for (const stroke of picture.strokes.filter(({ edge }) => learnmap.picture.touches(edge, moved))) {
          learnmap.picture.shape(stroke, picture.boxes);
          canvas.moveStroke(stroke);
        }
      }
    }

    // Pins every node, so that a new scene with another layout does not undo the arrangement.
    drop() {
      const { layout, positions } = this.settings;
      Object.assign(this.shared, { layout, positions: { ...positions, ...this.view().positions } });
      for (const widget of this.family()) {
        const { canvas } = widget;
        widget.draw();
        if (!canvas.zoomed && !canvas.seesEverything()) canvas.look(null);
        widget.announce();
      }
    }

    addControls() {
      for (const input of this.inputs) {
        const name = input.dataset.setting;
        const stops = this.stops[name];
        if (stops) Object.assign(input, { min: 0, max: stops.length - 1, disabled: stops.length < 2 });
        const apply = (settled) => {
          const value = stops ? stops[input.value] : input.type === "checkbox" ? input.checked : input.value;
          this.change({ [name]: value, ...(name === "layout" && { positions: {} }) }, settled);
        };
        input.addEventListener("change", () => apply(true));
        if (stops) input.addEventListener("input", () => apply(false));
      }
      this.root.querySelector("[data-reset]")?.addEventListener("click", () => this.reset());
      const more = this.root.querySelector(".lm-more");
      this.canvas.stage.addEventListener("pointerdown", () => more?.removeAttribute("open"));
      more?.addEventListener("keydown", ({ key }) => key === "Escape" && more.removeAttribute("open"));
    }

    showSettings(settings) {
      const words = {
        actions: `${settings.actions} of ${this.scene.actionCount}`,
        hide_below: settings.hide_below ? `${settings.hide_below} and over` : "all",
        fade_below: settings.fade_below ? `below ${settings.fade_below}` : "none",
      };
      for (const input of this.inputs) {
        const name = input.dataset.setting;
        const stops = this.stops[name];
        if (input.type === "checkbox") input.checked = settings[name];
        else input.value = stops ? stops.indexOf(settings[name]) : settings[name];
        if (!stops) continue;
        input.setAttribute("aria-valuetext", words[name]);
        input.style.setProperty("--lm-filled", `${(100 * input.value) / (stops.length - 1 || 1)}%`);
        this.root.querySelector(`[data-for=${name}]`).textContent = words[name];
      }
    }
  }

  // A live list, so that looking costs little however busy the rest of the page is.
  const roots = document.getElementsByClassName("lm-map");

  function enhance() {
    for (const [root, widget] of widgets) {
      if (root.isConnected) continue;
      widget.observer.disconnect();
      widgets.delete(root);
    }
    for (const root of roots) {
      // A long page is parsed in pieces, so a map may still lack its end.
      if (widgets.has(root) || !root.querySelector("[data-zoom=fit]")) continue;
      // A notebook takes cells out of the document and puts them back.
      root.learnmapWidget?.observer.observe(root.learnmapWidget.canvas.stage);
      widgets.set(root, (root.learnmapWidget ??= new Widget(root)));
    }
  }

  // As a click on the node would: choosing the chosen one, or no node, clears the choice.
  learnmap.selectNode = (root, name) => {
    const widget = widgets.get(root);
    widget?.select({ place: widget.scene.nodes.findIndex((node) => node.name === name) });
  };
  learnmap.mapView = (key) => [...widgets.values()].find((widget) => widget.key === key)?.view() ?? null;
  new MutationObserver(enhance).observe(document.documentElement, { childList: true, subtree: true });
  enhance();
})();

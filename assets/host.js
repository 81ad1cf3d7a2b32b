// Joins the map widgets to Dash: mounts their markup, and relays selections, views and download requests.
(() => {
  const mounted = new WeakMap();
  const setData = (id, data) => window.dash_clientside.set_props(id, { data });
  let selectedIn = null;

  function mount() {
    for (const host of document.querySelectorAll(".map-host")) {
      const { markup } = host.dataset;
      if (mounted.get(host) === markup) continue;
      mounted.set(host, markup);
      host.innerHTML = markup; // made by the server, which escapes every name in it
    }
    // A selection lasts as long as its map is on the page, as its highlight does.
    if (selectedIn && ![...document.querySelectorAll(".lm-map")].some((map) => map.dataset.key === selectedIn)) {
      selectedIn = null;
      setData("map-selection", null);
    }
  }
  new MutationObserver(mount).observe(document.documentElement, {
    childList: true,
    subtree: true,
    attributeFilter: ["data-markup"],
  });

  document.addEventListener("learnmap:select", ({ target, detail }) => {
    const { map, part } = target.closest(".map-host").dataset;
    selectedIn = detail.key;
    setData("map-selection", { ...detail, map, part });
    if (detail.kind === "edge") revealDetails();
  });

  // A widget announces its view when it appears and after each change. What the user changed is saved.
  const known = new Map(); // a widget's key or link -> the JSON that the server has
  const drawnFor = new Map(); // the same keys -> a digest of the log's actions at that time
  const unsaved = {};
  let saving;
  document.addEventListener("learnmap:view", ({ target }) => queueMicrotask(() => keepView(target)));

  function keepView(root) {
    const host = root.closest(".map-host");
    if (!host) return;
    const widget = root.learnmapWidget;
    const saved = JSON.parse(host.dataset.saved);
    for (const [part, key] of [["own", root.dataset.key], ["shared", root.dataset.link]]) {
      if (!key) continue;
      // After an action was renamed, the server has its place under the new name.
      const restoring = drawnFor.get(key) !== saved.actions;
      drawnFor.set(key, saved.actions);
      if (restoring) Object.assign(widget[part], saved[part]);
      const { selectedEdge, isolated, ...view } = widget[part];
      if (!restoring && known.get(key) !== JSON.stringify(view)) {
        unsaved[key] = view;
        saving ??= setTimeout(saveViews);
      }
      known.set(key, JSON.stringify(view));
      if (restoring && Object.keys(view).length) widget.refresh(widget.family(), { settled: false, rearranged: true });
    }
  }

  function saveViews() {
    setData("map-views", { ...unsaved });
    for (const key of Object.keys(unsaved)) delete unsaved[key];
    saving = null;
  }

  document.addEventListener("click", ({ target }) => {
    const item = target.closest("[data-save-map]");
    if (!item) return;
    const { saveMap: format, map, part, key } = item.dataset;
    setData("map-request", { map, part, format, view: window.learnmap.mapView(key), asked: Date.now() });
  });

  // The answer to a click arrives below the fold; bring its first lines into view.
  const answers = new MutationObserver(([{ target }]) => {
    answers.disconnect();
    const details = (target.closest ? target : target.parentElement)?.closest(".details");
    const hidden = details?.getBoundingClientRect().top + 240 - window.innerHeight;
    if (hidden > 0) window.scrollBy({ top: hidden, behavior: "smooth" });
  });
  function revealDetails() {
    for (const details of document.querySelectorAll(".details")) {
      answers.observe(details, { childList: true, subtree: true, characterData: true });
    }
  }
  document.addEventListener("pointerdown", () => answers.disconnect(), true);
  document.addEventListener("click", ({ target }) => target.closest?.(".reason, .js-plotly-plot") && revealDetails(), true);
})();

// Keeps the States page's timelines on the state that its graph has selected. The graph alone holds the choice.
(() => {
  const HOST = '.map-host[data-map="states"]';
  const HIGHLIGHT = { type: "zoom-highlight", name: "state-timelines" };
  const told = new WeakMap();

  document.addEventListener("learnmap:view", ({ target, detail }) => {
    const { isolated } = detail.view;
    if (!target.closest(HOST) || (told.get(target) ?? null) === isolated) return;
    told.set(target, isolated);
    window.dash_clientside.set_props(HIGHLIGHT, { data: isolated });
  });

  (window.dash_clientside ??= {}).states = {
    selectInGraph(clicked) {
      if (clicked) window.learnmap.selectNode(document.querySelector(`${HOST} .lm-map`), clicked.name);
    },
  };
})();

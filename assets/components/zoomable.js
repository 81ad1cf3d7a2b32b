// Tells the server which part of a zoomable chart is in view. See dashboard/components/zoomable.py.
// The graph's `relayoutData` cannot: a resize just after a zoom overwrites it, and the zoom is lost.
(() => {
  const RANGE = /^(([xy])axis\d*)\.(auto)?range/;
  const heard = new WeakSet();

  function show(host, axis, range) {
    window.dash_clientside.set_props({ type: `zoom-${axis}`, name: host.dataset.zoomable }, { data: range });
  }

  function listen({ target }) {
    const host = target.closest?.("[data-zoomable]");
    const plot = host?.querySelector(".js-plotly-plot");
    if (!plot || heard.has(plot)) return;
    heard.add(plot);
    plot.on("plotly_relayout", (changes) => {
      const ranges = {};
      for (const [, name, axis, whole] of Object.keys(changes).map((key) => key.match(RANGE) ?? [])) {
        if (name) ranges[axis] = whole ? null : [...plot.layout[name].range];
      }
      for (const [axis, range] of Object.entries(ranges)) show(host, axis, range);
    });
  }
  for (const start of ["pointerdown", "focusin"]) document.addEventListener(start, listen, true);

  document.addEventListener("click", ({ target }) => {
    const host = target.closest(".zoom-reset")?.closest("[data-zoomable]");
    if (host) for (const axis of "xy") show(host, axis, null);
  });
})();

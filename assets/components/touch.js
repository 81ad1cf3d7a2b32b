// A finger on a chart scrolls the page, and a tap is a click. It drags only after a tap on one of the chart's tools.
(() => {
  const TOOL = ".modebar-btn[data-attr=dragmode]";
  let armed = null;

  function steer(event) {
    const plot = event.target.closest?.(".js-plotly-plot");
    if (event.target.closest?.(TOOL)) armed = plot;
    else if (plot !== armed) armed = null;
    if (plot && !armed) event.stopPropagation(); // Plotly would cancel the scrolling
  }
  document.addEventListener("touchstart", steer, { capture: true, passive: true });
  document.addEventListener("touchend", ({ target }) => target.closest?.(TOOL) || (armed = null), true);
})();

// The browser's two steps in downloading a chart. See dashboard/components/chart.py.
window.dash_clientside ??= {};
window.dash_clientside.charts = {
  shown(clicks) {
    const { callback_context: context, no_update } = window.dash_clientside;
    if (!clicks.some(Boolean)) return no_update;
    const { chart, as: kind } = context.triggered_id;
    const host = document.querySelector(`[data-chart="${chart}"]`);
    const plot = host.querySelector(".js-plotly-plot");
    // Plotly leaves its own working values, under underscores, in what it was given.
    const plain = (key, value) => (key.startsWith("_") ? undefined : ArrayBuffer.isView(value) ? [...value] : value);
    const layout = { ...plot.layout, width: plot.clientWidth, height: plot.clientHeight, autosize: false };
    const figure = JSON.parse(JSON.stringify({ data: plot.data, layout }, plain));
    return { name: host.dataset.name, kind, figure, asked: Date.now() };
  },

  async drawn(request) {
    if (!request) return window.dash_clientside.no_update;
    const { figure, ...rest } = request;
    const { width, height } = figure.layout;
    return { ...rest, svg: await window.Plotly.toImage(figure, { format: "svg", width, height, imageDataOnly: true }) };
  },
};

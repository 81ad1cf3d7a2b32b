// The CSV button of a table that is cut short. See dashboard/components/table.py.
document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-whole-table]");
  if (!button || button.ariaBusy) return;
  const { wholeTable: name, address, request } = button.dataset;
  button.ariaBusy = "true";
  try {
    const headers = { "Content-Type": "application/json", "X-Whole-Table": encodeURIComponent(name) };
    const response = await window.learnmap.connection.plainFetch(address, { method: "POST", headers, body: request });
    if (!response.headers.get("Content-Type")?.startsWith("text/csv")) throw new Error("no table");
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: `${name}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch {
    const message = "The table could not be downloaded. Reload the page and try again.";
    window.learnmap.tell({ title: "That did not work", message, color: "red" });
  } finally {
    button.ariaBusy = null;
  }
});

// A table that is wider than the screen says so, and its first column stays while the rest scrolls.
(() => {
  const MOST_PINNED = 0.42; // of the width
  const followed = new WeakSet();

  function keepRowNames(host, api) {
    const [first, ...others] = api.getColumnDefs();
    if (!host.clientWidth || !others.length || api.getEditingCells().length) return;
    const own = first.context ?? { minWidth: first.minWidth, flex: first.flex, pinned: first.pinned ?? null };
    const scrolls = others.reduce((sum, one) => sum + (one.hide ? 0 : one.minWidth), own.minWidth) > host.clientWidth;
    host.toggleAttribute("data-scrolls", scrolls);
    if (!scrolls && !first.context) return;
    const width = Math.min(own.minWidth, Math.floor(MOST_PINNED * host.clientWidth));
    const pinned = { pinned: "left", flex: null, minWidth: width, width, tooltipField: first.field };
    api.setGridOption("columnDefs", [{ ...first, context: own, ...(scrolls ? pinned : own) }, ...others]);
  }

  // Dash's own `eventListeners` are added after the grid's first events.
  async function follow(grid) {
    followed.add(grid);
    const host = grid.closest(".table");
    const api = await window.dash_ag_grid.getApiAsync({ type: "table", name: host.dataset.table }).catch(() => null);
    if (!api || api.isDestroyed()) return;
    api.addEventListener("gridSizeChanged", () => keepRowNames(host, api));
    api.addEventListener("newColumnsLoaded", () => api.getColumnDefs()[0].context || keepRowNames(host, api));
    keepRowNames(host, api);
  }

  const grids = document.getElementsByClassName("ag-root-wrapper");
  new MutationObserver(() => {
    for (const grid of grids) if (!followed.has(grid) && grid.closest(".table[data-table]")) follow(grid);
  }).observe(document.documentElement, { childList: true, subtree: true });
})();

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

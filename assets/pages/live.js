// Keeps the board of a live class up to date. Names go in as text, and a tile stays the same element.
(() => {
  const BETWEEN_ASKS = 350;
  const PATIENCE = 5000;
  const LOST = "The board cannot reach learnmap, so it may be out of date. It keeps trying.";

  function fill(root, name, text) {
    const part = root.querySelector(`[data-part=${name}]`);
    if (part.textContent !== (text || "")) part.textContent = text || "";
    (part.closest("p") ?? part).hidden = !text;
  }

  function draw(live, { words, count, unmapped, tiles }) {
    const sentence = document.getElementById("live-words");
    if (sentence && sentence.textContent !== words) sentence.textContent = words;
    fill(live, "count", count);
    fill(live, "unmapped", unmapped);
    const board = live.querySelector(".board");
    const pattern = live.querySelector(".live-pattern a");
    const before = new Map([...board.children].map((tile) => [tile.dataset.who, tile]));
    tiles.forEach((shown, place) => {
      const tile = before.get(shown.who) ?? pattern.cloneNode(true);
      before.delete(shown.who);
      tile.dataset.who = shown.who;
      tile.href = `${pattern.getAttribute("href")}&who=${shown.who}`;
      tile.classList.toggle("in-need", Boolean(shown.call));
      tile.querySelector(".state-swatch").style.background = shown.colour ?? "";
      for (const name of ["learner", "call", "state", "reason", "latest", "prompt"]) fill(tile, name, shown[name]);
      if (board.children[place] !== tile) board.insertBefore(tile, board.children[place] ?? null);
    });
    for (const tile of before.values()) tile.remove();
  }

  async function ask(live) {
    const { feed } = live.dataset;
    try {
      const response = await fetch(feed, { signal: AbortSignal.timeout(PATIENCE) });
      const answer = await response.json();
      if (live.dataset.feed !== feed) return;
      if (response.ok) draw(live, answer);
      fill(live, "trouble", answer.error);
    } catch {
      fill(live, "trouble", LOST);
    }
  }

  async function keepAsking() {
    const live = document.querySelector(".live[data-feed]");
    if (live && !document.hidden) await ask(live);
    setTimeout(keepAsking, BETWEEN_ASKS);
  }
  keepAsking();
})();

// Numbers the lines of a rule editor and marks the place of its error, on a copy that lies under the text.
(() => {
  const drawn = new WeakMap();
  const partsOf = (editor) => ["textarea", ".rule-lines", "[data-place]"].map((css) => editor.querySelector(css));
  const placeOf = (holder) => holder?.dataset.place.split(" ").map(Number) ?? [];

  function lineOf(text, number, [line, column, length]) {
    const row = document.createElement("div");
    row.dataset.number = number;
    if (number !== line) {
      row.textContent = text || " ";
      return row;
    }
    const letters = [...text];
    const mark = document.createElement("mark");
    mark.textContent = letters.splice(column, length).join("") || " ";
    row.className = "wrong";
    row.append(letters.splice(0, column).join(""), mark, letters.join(""));
    return row;
  }

  function draw(editor) {
    const [area, copy, problem] = partsOf(editor);
    if (!area || !copy) return;
    const state = `${problem?.dataset.place}\n${area.value}`;
    if (drawn.get(copy) !== state) {
      drawn.set(copy, state);
      copy.replaceChildren(...area.value.split("\n").map((text, at) => lineOf(text, at + 1, placeOf(problem))));
    }
    copy.style.width = `${area.clientWidth}px`;
    copy.style.translate = `0 ${-area.scrollTop}px`;
  }

  const drawAll = () => document.querySelectorAll(".rule-editor").forEach(draw);
  new MutationObserver(drawAll).observe(document.documentElement, {
    childList: true,
    characterData: true,
    subtree: true,
    attributeFilter: ["data-place"],
  });
  for (const kind of ["input", "scroll"]) document.addEventListener(kind, drawAll, true);
  window.addEventListener("resize", drawAll);

  document.addEventListener("click", ({ target }) => {
    const editor = target.closest?.("[data-place]")?.closest(".rule-editor");
    if (!editor) return;
    const [area, copy, problem] = partsOf(editor);
    const [line, column, length] = placeOf(problem);
    const lines = area.value.split("\n");
    const before = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    const upTo = (count) => before + [...(lines[line - 1] ?? "")].slice(0, count).join("").length;
    area.focus();
    area.setSelectionRange(upTo(column), upTo(column + length));
    area.scrollTop = (copy.querySelector(".wrong")?.offsetTop ?? 0) - area.clientHeight / 3;
  });
})();

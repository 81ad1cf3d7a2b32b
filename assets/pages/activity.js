// The Activity page: mounting a sequence diagram, selecting a stretch of it, and replaying the board.
(() => {
  const REPLAY_FRAMES = 120;
  const FIELDS = ["stretch-from", "stretch-to"];
  const mounted = new WeakMap();
  let stretch = [];
  let anchor = null; // the row at which a drag or a shift-click starts
  let dragging = false;
  let view = { name: null, top: 0 };

  const host = () => document.getElementById("diagram");
  const ends = (row) => [Number(row.dataset.first), Number(row.dataset.last)];

  function paint({ reveal }) {
    const rows = [...(host()?.querySelectorAll(".sd-row") ?? [])];
    const [low, high] = [Math.min(...stretch), Math.max(...stretch)];
    const chosen = rows.filter((row) => ends(row)[1] >= low && ends(row)[0] <= high);
    const matchedFrom = Number(chosen.at(-1)?.dataset.from);
    for (const row of rows) {
      const [first, last] = ends(row);
      row.classList.toggle("chosen", last >= low && first <= high);
      row.classList.toggle("matched", last >= matchedFrom && first <= high);
    }
    if (!reveal || !chosen.length) return;
    const frame = host().getBoundingClientRect();
    const tops = [chosen[0], chosen.at(-1)].map((row) => row.firstChild.getBoundingClientRect().top);
    if (tops[0] > frame.bottom || tops[1] < frame.top) host().scrollTop += tops[0] - frame.top - frame.height / 2;
  }

  function mount() {
    const frame = host();
    if (!frame || mounted.get(frame) === frame.dataset.diagram) return;
    mounted.set(frame, frame.dataset.diagram);
    frame.innerHTML = frame.dataset.diagram; // made by the server, which escapes every name in it
    for (const piece of frame.children) {
      for (const size of ["width", "height"]) piece.style.setProperty(`--${size}`, piece.getAttribute(size));
    }
    if (view.name !== frame.dataset.view) [view, anchor] = [{ name: frame.dataset.view, top: 0 }, null];
    frame.scrollTop = view.top;
    frame.onscroll = () => (view.top = frame.scrollTop);
    stretch = FIELDS.map((id) => parseInt(document.getElementById(id)?.value)).filter(Number.isInteger);
    paint({ reveal: true });
  }
  new MutationObserver(mount).observe(document.documentElement, {
    childList: true,
    subtree: true,
    attributeFilter: ["data-diagram"],
  });

  function selectTo(row) {
    const all = [...ends(anchor), ...ends(row)];
    stretch = [Math.min(...all), Math.max(...all)];
    paint({ reveal: false });
  }
  document.addEventListener("pointerdown", ({ target, shiftKey, button }) => {
    const row = target.closest?.("#diagram .sd-row");
    if (!row || button) return;
    if (!shiftKey || !anchor) anchor = row;
    dragging = true;
    selectTo(row);
  });
  document.addEventListener("pointerover", ({ target }) => {
    const row = dragging && target.closest?.("#diagram .sd-row");
    if (row) selectTo(row);
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    document.addEventListener(ending, () => {
      if (!dragging) return;
      dragging = false;
      [...stretch].forEach((value, end) => window.dash_clientside.set_props(FIELDS[end], { value }));
    });
  }

  (window.dashMantineFunctions ??= {}).everyOption = ({ options }) => options;
  (window.dash_clientside ??= {}).activity = {
    highlight(...numbers) {
      stretch = numbers.filter(Number.isInteger);
      paint({ reveal: true });
    },
    replay(clicks, _, paused, value, end) {
      const { callback_context: context, no_update: same } = window.dash_clientside;
      if (!clicks) return [same, same, same];
      if (context.triggered_id === "replay-play") {
        return paused ? [value >= end ? 0 : same, false, "Pause"] : [same, true, "Play"];
      }
      const next = Math.min(value + Math.ceil(end / REPLAY_FRAMES), end);
      return next < end ? [next, same, same] : [end, true, "Play"];
    },
  };
})();

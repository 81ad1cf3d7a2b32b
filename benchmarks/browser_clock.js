// Stopwatches that run inside the page, so that the driver's own delays are not counted.
window.clock = (() => {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const onScreen = (element) => element.checkVisibility() && element.getBoundingClientRect().top < innerHeight;
  const hold = (selector, part) =>
    [...document.querySelectorAll(`#page ${selector}`)].every((one) => one.querySelector(part) || !onScreen(one));
  const drawn = () =>
    !document.querySelector("#page.working") &&
    hold(".map-host", ".lm-live") &&
    hold(".chart", ".main-svg g") &&
    hold(".table", ".ag-row, .ag-overlay");

  // Seconds until the new page, and every map, chart and table on screen, has been painted.
  async function until(act, arrived) {
    const started = performance.now();
    act();
    do await painted();
    while (!(arrived() && drawn()));
    return (performance.now() - started) / 1000;
  }

  // Frames a second while `move(frame)` is called once in each.
  async function framesPerSecond(move, frames = 90) {
    const started = await new Promise(requestAnimationFrame);
    let ended;
    for (let frame = 0; frame < frames; frame++) {
      move(frame);
      ended = await new Promise(requestAnimationFrame);
    }
    return (1000 * frames) / (ended - started);
  }

  return {
    open(links, path) {
      const link = () => [...document.querySelectorAll(links)].find((one) => one.pathname === path);
      return until(() => link().click(), () => link()?.hasAttribute("aria-current"));
    },

    filter(query) {
      const chips = () => document.querySelectorAll(".chip").length;
      const before = chips();
      return until(() => window.dash_clientside.set_props("address", { search: location.search + query }), () => chips() > before);
    },

    // The page is moving by itself.
    watch: () => framesPerSecond(() => {}, 300),

    // The driver is holding the mouse button down on a node.
    drag(clientX, clientY) {
      const canvas = document.querySelector(".lm-canvas");
      return framesPerSecond((frame) => {
        const point = { clientX: clientX + 150 * Math.sin(frame / 9), clientY: clientY + 90 * Math.sin(frame / 7) };
        canvas.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, pointerType: "mouse", ...point }));
      });
    },

    // One stop in each frame, from end to end and back.
    slide(setting) {
      const slider = document.querySelector(`[data-setting=${setting}]`);
      const [first, last] = [slider.value, Number(slider.max)];
      const moveTo = (stop, event) => {
        slider.value = stop;
        slider.dispatchEvent(new Event(event));
      };
      return framesPerSecond((frame) => moveTo(Math.abs((frame % (2 * last)) - last), "input")).finally(() => moveTo(first, "change"));
    },
  };
})();

// The browser's half of dashboard/components/when_seen.py.
(window.learnmap_components ??= {}).WhenSeen = function WhenSeen({ children, height, wait }) {
  const { createElement, useEffect, useRef, useState } = window.React;
  const room = useRef();
  const [seen, setSeen] = useState(false);

  useEffect(() => {
    const element = room.current; // React empties the reference before it ends this effect
    if (!element) return undefined;
    const watcher = new IntersectionObserver((sights) => sights.some((one) => one.isIntersecting) && setSeen(true));
    watcher.observe(element);
    // The keyboard and a screen reader also need what is below the fold.
    let timer;
    const drawSoon = () => {
      clearTimeout(timer);
      timer = setTimeout(() => element.closest("details:not([open])") || setSeen(true), wait);
    };
    drawSoon();
    document.addEventListener("toggle", drawSoon, true);
    return () => {
      watcher.disconnect();
      document.removeEventListener("toggle", drawSoon, true);
      clearTimeout(timer);
    };
  }, [seen]);

  return seen ? children : createElement("div", { ref: room, className: "unseen", style: { height } });
};

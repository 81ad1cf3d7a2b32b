// The browser's half of dashboard/components/when_seen.py.
(window.learnmap_components ??= {}).WhenSeen = function WhenSeen({ children, height, wait }) {
  const { createElement, useEffect, useRef, useState } = window.React;
  const room = useRef();
  const [seen, setSeen] = useState(false);

  useEffect(() => {
    if (seen) return undefined;
    const watcher = new IntersectionObserver((sights) => sights.some((one) => one.isIntersecting) && setSeen(true));
    watcher.observe(room.current);
    // The keyboard and a screen reader also need what is below the fold.
    const timer = setTimeout(() => room.current.closest("details:not([open])") || setSeen(true), wait);
    return () => {
      watcher.disconnect();
      clearTimeout(timer);
    };
  }, [seen]);

  return seen ? children : createElement("div", { ref: room, className: "unseen", style: { height } });
};

// A choice redraws the Compare page, which would drop the keyboard out of the control being used.
(() => {
  const CONTROLS = [".cut [role=slider]", ".compare-cut input", ".compare-share input"];
  let inUse = null;
  document.addEventListener("focusin", ({ target }) => (inUse = CONTROLS.find((one) => target.matches(one))));
  document.addEventListener("pointerdown", () => (inUse = null), true);
  new MutationObserver(() => {
    if (inUse && document.activeElement === document.body) document.querySelector(inUse)?.focus({ preventScroll: true });
  }).observe(document.documentElement, { childList: true, subtree: true });
})();

// Keeps the keyboard in its control through a redraw, with whatever is typed while Dash puts the page in.
(() => {
  const LONGEST_REDRAW_MILLISECONDS = 3000;
  const CONTROL = "#page :is(textarea, input:is([type=text], :not([type])):not([aria-haspopup], .ag-input-field-input), [role=slider])";
  const SHOWN = /"shown":"(\\.|[^"\\])*"/; // the part of an id that changes with the value; see `Settables`
  const nameOf = (control) => control.closest("[id]").id.replace(SHOWN, "");
  const namesakes = (name) => [...document.querySelectorAll(CONTROL)].filter((one) => nameOf(one) === name);
  const contentOf = ({ value, selectionStart, selectionEnd }) => ({ value, selection: [selectionStart, selectionEnd] });
  let inUse = null;
  let typed = null; // what it held after the last key, unless the page being drawn knows of that
  let guardedUntil = 0;

  function forget() {
    inUse = typed = null;
  }

  function use(control) {
    if (control === inUse?.control) return;
    forget();
    if (!control.matches?.(CONTROL)) return;
    inUse = { control, name: nameOf(control), place: namesakes(nameOf(control)).indexOf(control) };
  }

  function followSuccessor() {
    if (!inUse || inUse.control.isConnected || document.activeElement !== document.body) return;
    const successor = namesakes(inUse.name)[inUse.place];
    if (!successor) return;
    const { selection } = contentOf(inUse.control);
    inUse.control = successor;
    successor.focus({ preventScroll: true });
    successor.setSelectionRange?.(...selection);
  }

  function retype() {
    if (!guardedUntil || !typed || !inUse.control.isConnected || inUse.control.value === typed.value) return;
    const [{ control }, { value, selection }] = [inUse, typed];
    // React ignores a value that is set through the element's own property.
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(control), "value").set.call(control, value);
    control.setSelectionRange(...selection);
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function watch() {
    retype();
    if (performance.now() < guardedUntil) requestAnimationFrame(watch);
    else guardedUntil = 0;
  }

  // For the moment at which Dash is given a new page.
  function guard() {
    if (!guardedUntil) requestAnimationFrame(watch);
    guardedUntil = performance.now() + LONGEST_REDRAW_MILLISECONDS;
    if (typed?.isSent) typed = null;
  }

  function sent(id, value) {
    if (typed && id === inUse.control.id) typed.isSent = typeof value === "number" || value === typed.value;
  }

  document.addEventListener("focusin", ({ target }) => use(target));
  document.addEventListener("pointerdown", ({ target }) => target === inUse?.control || forget(), true);
  document.addEventListener("beforeinput", retype, true);
  document.addEventListener("input", ({ target }) => target === inUse?.control && (typed = contentOf(target)));
  document.addEventListener("keydown", ({ key }) => key === "Enter" && (typed = null), true);
  new MutationObserver(followSuccessor).observe(document.documentElement, { childList: true, subtree: true });

  (window.learnmap ??= {}).caret = { forget, guard, sent };
})();

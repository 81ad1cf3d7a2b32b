// Knows what someone is typing on the page, so that a redraw can wait for it or keep it.
(() => {
  const HANDOVER_MILLISECONDS = 100; // from the end of typing until Dash has sent the text
  const LONGEST_PRESS_MILLISECONDS = 1500;
  const FIELD = "#page :is(textarea, input:not([type=checkbox], [type=radio], [type=range], [type=file]))";
  const CELL_EDITOR = "#page .ag-cell-inline-editing";
  const unsent = new Set(); // the ids of fields whose text no callback has been given
  let unfinished = null; // a field that hands its text over on Enter, or when it is left
  let busyUntil = 0;
  let pressedUntil = 0; // a redraw under the finger would swallow the tap

  const idOf = (id) => window.dash_component_api.stringifyId(id);
  const waitFor = (delay) => (busyUntil = Math.max(busyUntil, performance.now() + delay + HANDOVER_MILLISECONDS));
  const listen = (type, listener) => document.addEventListener(type, listener, true);

  function propsOf(id) {
    try {
      return window.dash_component_api.getLayout(id.startsWith("{") ? JSON.parse(id) : id).props;
    } catch {
      return null; // not one of Dash's components, or no longer on the page
    }
  }

  listen("input", ({ target }) => {
    const props = target.matches(FIELD) && propsOf(target.id);
    if (!props) return;
    if (props.debounce === true) unfinished = target;
    else if (props.debounce) waitFor(props.debounce);
    else if (!props.searchable) unsent.add(target.id);
  });

  function finish({ target }) {
    if (target === unfinished) unfinished = null;
    else if (!target.closest?.(CELL_EDITOR)) return;
    waitFor(0);
  }
  listen("focusout", finish);
  listen("keydown", (event) => event.key === "Enter" && finish(event));

  // On a phone, a tap on a button does not take the focus from a field, so its text would never be sent.
  listen("pointerdown", ({ target }) => {
    pressedUntil = performance.now() + LONGEST_PRESS_MILLISECONDS;
    if (unfinished && target !== unfinished) unfinished.blur();
  });
  for (const type of ["pointerup", "pointercancel"]) listen(type, () => (pressedUntil = 0));
  listen("click", ({ target }) => target.closest?.(".ag-cell.editable") && waitFor(0));

  const isEditing = () => Boolean(unfinished?.isConnected || document.querySelector(CELL_EDITOR));

  function keepUnsent(part) {
    if (!part || typeof part !== "object") return;
    if (Array.isArray(part)) return part.forEach(keepUnsent);
    const id = part.props?.id && idOf(part.props.id);
    if (unsent.has(id) && propsOf(id)) part.props.value = propsOf(id).value;
    keepUnsent(part.props?.children);
  }

  (window.learnmap ??= {}).typing = {
    isBusy: () => isEditing() || performance.now() < Math.max(busyUntil, pressedUntil),
    // Before the page is left: hands over what is half typed.
    end() {
      if (isEditing()) document.activeElement?.blur();
      unsent.clear();
      window.learnmap.caret.forget();
    },
    sent(controls) {
      for (const { id, property, value } of controls) {
        unsent.delete(idOf(id));
        if (property === "value") window.learnmap.caret.sent(idOf(id), value);
      }
    },
    keepUnsent,
  };
})();

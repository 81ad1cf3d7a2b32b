// What Dash's components leave undone after each redraw.
(() => {
  const MENU_STATE = ["aria-haspopup", "aria-expanded", "aria-controls"];
  const shown = new WeakMap(); // a row of links -> the address that was last brought into view

  // On a phone, the menu and the tabs are rows that scroll sideways.
  function showCurrentLinks() {
    for (const link of document.querySelectorAll(":is(#menu, .tabs) a[aria-current]")) {
      const links = link.closest("#menu, .tabs");
      if (shown.get(links) === link.pathname) continue;
      shown.set(links, link.pathname);
      const [inner, outer] = [link, links].map((one) => one.getBoundingClientRect());
      links.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width / 2;
    }
  }

  // The folded pages open at the far end of that row, where nobody would see them.
  document.addEventListener("toggle", ({ target }) => {
    if (!target.matches("#menu details[open]") || target.querySelector("[aria-current]")) return;
    const menu = target.parentElement;
    menu.scrollLeft += target.getBoundingClientRect().left - menu.getBoundingClientRect().left;
  }, true);

  // Mantine puts a menu's state on a box around its button, where a screen reader ignores it.
  function describeMenuButtons() {
    for (const box of document.querySelectorAll("div[aria-expanded]:not([role]):has(> button)")) {
      for (const name of MENU_STATE.filter((one) => box.hasAttribute(one))) {
        box.querySelector("button").setAttribute(name, box.getAttribute(name));
        box.removeAttribute(name);
      }
    }
  }

  // Mantine draws lists and menus outside the page's landmarks, and does not say which input opens a list.
  function describeOverlays() {
    const portal = document.querySelector("[data-mantine-shared-portal-node]:not([role])");
    if (portal) Object.assign(portal, { role: "region", ariaLabel: "Menus and lists" });
    for (const input of document.querySelectorAll("input[aria-haspopup=listbox]")) {
      const expanded = String(input.hasAttribute("data-expanded"));
      if (input.ariaExpanded !== expanded) Object.assign(input, { role: "combobox", ariaExpanded: expanded });
    }
  }

  let waiting = null;
  new MutationObserver(() => {
    waiting ??= requestAnimationFrame(() => {
      waiting = null;
      showCurrentLinks();
      describeMenuButtons();
      describeOverlays();
    });
  }).observe(document.documentElement, { childList: true, subtree: true, attributeFilter: ["aria-current", "aria-expanded", "data-expanded"] });
})();

// Shows a message at the top of the page. `tell` in dashboard/components/parts.py does so from a callback.
(window.learnmap ??= {}).tell = (note) =>
  window.dash_clientside.set_props("messages", {
    sendNotifications: [{ id: note.message, action: "show", closeButtonProps: { "aria-label": "Close" }, ...note }],
  });

// Decides when the panel of a job asks the server how far it is.
(() => {
  const FIRST_PATIENCE = 2000;
  const MOST_PATIENCE = 30000;

  window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
    jobs: {
      // Dash drops an answer that a newer question overtakes, so the next question waits for the answer.
      // One that never comes is waited for twice as long each time, in case the server is only slow.
      ask(_, asked, answered) {
        const now = Date.now();
        if (!asked || asked.at === answered) return { at: now, patience: FIRST_PATIENCE };
        if (now < asked.at + asked.patience) return window.dash_clientside.no_update;
        return { at: now, patience: Math.min(2 * asked.patience, MOST_PATIENCE) };
      },
    },
  });
})();

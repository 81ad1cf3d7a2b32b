// Sends a request until the server has it, and says so on the page while the connection is lost.
(() => {
  const RETRY_MILLISECONDS = 1000;
  const SILENCE_MILLISECONDS = 5000; // a cut network may swallow a request without failing it
  const MOST_TRIES = 3; // while other requests get through: this one may be what stops the server
  const NO_SERVER = [502, 503, 504]; // a proxy's answers
  const TOO_MANY = 429;
  const LOST = "The connection is lost. Changes are not saved yet. Keep this window open, and they will be once it is back.";
  const BUSY = "The server has had too many requests. Changes are not saved yet. Keep this window open, and they will be in a minute.";
  const plainFetch = window.fetch.bind(window);
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  let returning = null;

  function announce(text) {
    const note = document.getElementById("connection");
    if (note) note.textContent = text;
  }

  async function reachable() {
    const { href } = document.querySelector("link[rel=icon]");
    const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(2 * SILENCE_MILLISECONDS) };
    return plainFetch(href, options).then(({ status }) => !NO_SERVER.includes(status), () => false);
  }

  function untilReachable() {
    returning ??= (async () => {
      while (!(await reachable())) {
        announce(LOST);
        await pause(RETRY_MILLISECONDS);
      }
      announce("");
      returning = null;
    })();
    return returning;
  }

  // The answer is read whole, because the connection can also break in the middle of one.
  async function attempt(url, options) {
    const watch = setInterval(untilReachable, SILENCE_MILLISECONDS);
    try {
      const response = await plainFetch(url, options);
      return NO_SERVER.includes(response.status) ? null : { response, text: await response.text() };
    } catch {
      return null;
    } finally {
      clearInterval(watch);
    }
  }

  async function deliver(url, options) {
    for (let tries = 0; tries < MOST_TRIES; ) {
      const answer = await attempt(url, options);
      if (answer?.response.status === TOO_MANY) {
        announce(BUSY);
        await pause(1000 * (Number(answer.response.headers.get("Retry-After")) || 60));
        announce("");
      } else if (answer) {
        return answer;
      } else {
        await untilReachable();
        await pause(RETRY_MILLISECONDS * tries++);
      }
    }
    const text = JSON.stringify({ error: "The server did not answer. Look whether your last change is there." });
    return { response: new Response(null, { status: NO_SERVER[0] }), text };
  }

  (window.learnmap ??= {}).connection = { deliver, pause, plainFetch, isLost: () => returning !== null };
})();

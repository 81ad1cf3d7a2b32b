// Every callback passes through here on its way to the server. See "Edits" in docs/architecture.md.
(() => {
  const { connection } = window.learnmap;
  const LOOK_MILLISECONDS = 25;
  const NO_CHANGE = 204;
  let edits = Promise.resolve(); // settles when every edit so far has been answered
  let editCount = 0;
  let unanswered = 0;
  let drawCount = 0;
  let userActed = false; // since the last refusal

  window.fetch = async (url, options) => {
    if (!String(url).includes("_dash-update-component")) return connection.plainFetch(url, options);
    const call = JSON.parse(options.body);
    const outputs = [call.outputs ?? []].flat(2);
    const isDrawing = outputs.some(({ id }) => id === "page");
    window.learnmap.typing.sent([call.inputs ?? [], call.state ?? []].flat(2));
    const send = async () => {
      const body = isDrawing ? JSON.stringify(call) : options.body;
      return opened(await connection.deliver(url, { ...options, body }), isDrawing);
    };
    if (isDrawing) return draw(call, send);
    return outputs.length && !connection.isLost() ? send() : inTurn(send);
  };

  // A callback without outputs saves something. Sent side by side, one could overwrite another.
  function inTurn(send) {
    editCount++;
    unanswered++;
    const answered = edits.then(send).finally(() => unanswered--);
    edits = answered.catch(() => {});
    return answered;
  }

  const windowMemory = () => window.dash_component_api.getLayout("window").props.data;

  // A page is shown only when nobody is typing, and only if it was drawn after the latest edit.
  async function draw({ changedPropIds, state }, send) {
    const { typing } = window.learnmap;
    const turn = ++drawCount;
    const isLeaving = changedPropIds.some((one) => one.startsWith("address."));
    const untilCalm = async () => {
      while (turn === drawCount && (unanswered || typing.isBusy())) await connection.pause(LOOK_MILLISECONDS);
    };
    if (isLeaving) typing.end();
    await untilCalm();
    while (turn === drawCount) {
      const [editsBefore, memory] = [editCount, windowMemory()];
      state.find(({ id }) => id === "window").value = memory;
      const response = await send();
      await untilCalm();
      // A page that the user asked for is not put off: any edit since then brings its own redraw.
      const isCurrent = editCount === editsBefore && windowMemory() === memory;
      if (turn === drawCount && (isLeaving || isCurrent)) {
        typing.keepUnsent(response.content?.response?.page?.children);
        window.learnmap.caret.guard();
        return response;
      }
    }
    return new Response(null, { status: NO_CHANGE });
  }

  // Its `json` takes no time, so that little can be typed between the last look and the redraw.
  function opened({ response, text }, isDrawing) {
    let content = null;
    try {
      content = JSON.parse(text);
    } catch {
      // An empty answer, or a proxy's own page.
    }
    if (!response.ok) refused(content?.error ?? `The server answered ${response.status}.`, isDrawing);
    return Object.assign(response, { content, json: async () => content, text: async () => text });
  }

  // Dash says nothing of a refusal. The redraw takes back what the page shows but the server has not kept.
  function refused(message, isDrawing) {
    window.learnmap.tell({ title: "That did not work", message, color: "red", autoClose: 15000 });
    if (userActed && !isDrawing) window.dash_clientside.set_props("revision", { data: String(Date.now()) });
    userActed = false;
  }
  for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, () => (userActed = true), true);

  window.addEventListener("beforeunload", (event) => unanswered && connection.isLost() && event.preventDefault());
})();

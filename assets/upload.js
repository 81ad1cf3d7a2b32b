// Files dropped anywhere, or picked with a [data-upload] button, go to the server's upload route.
(() => {
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const address = (path) => JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix + path;

  const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true, id: "file-picker" });
  const veil = Object.assign(document.createElement("div"), { className: "veil", hidden: true });
  const dialog = Object.assign(document.createElement("dialog"), { id: "upload" });
  veil.innerHTML = "<p>Drop a log, a gradebook or a project</p>";
  dialog.setAttribute("aria-labelledby", "upload-title");
  dialog.innerHTML = `<h2 id="upload-title"></h2><p role="status"></p><progress max="1" aria-label="Progress"></progress>
    <div class="row"><button data-close autofocus></button></div>`;
  document.body.append(picker, veil, dialog);
  const [title, text, bar, close] = ["h2", "p", "progress", "[data-close]"].map((part) => dialog.querySelector(part));
  let cancel = null; // of the upload that is under way

  // `state` is working, asking or failed. Each of the `choices` is a button's text and what it does.
  function show(state, heading, message, choices = []) {
    title.textContent = heading;
    text.textContent = message;
    bar.hidden = state !== "working";
    const buttons = choices.map(([textContent, onclick]) => Object.assign(document.createElement("button"), { textContent, onclick }));
    close.parentNode.replaceChildren(...buttons, close);
    close.textContent = { working: "Cancel", asking: "No, change nothing", failed: "Close" }[state];
    dialog.dataset.state = state;
    if (!dialog.open) dialog.showModal();
    close.focus();
  }

  function open(href) {
    dialog.close();
    const { pathname, search } = new URL(href, location.href);
    setProps("address", { pathname, search });
  }

  // The server stores nothing while it has a question, so the files are sent again with the `answers`.
  function send(files, kind, answers = {}) {
    if (!files.length) return;
    const name = files.length === 1 ? files[0].name : `${files.length} files`;
    const fail = (message, mendAt) => {
      const choices = mendAt ? [["Choose the columns myself", () => open(mendAt)]] : [];
      show("failed", `${name} ${files.length === 1 ? "was" : "were"} not opened`, message, choices);
    };
    cancel?.();
    // Refused here too, so that nobody waits for the upload.
    const most = Number(document.querySelector("[data-most-bytes]").dataset.mostBytes);
    if (files.reduce((sum, file) => sum + file.size, 0) > most) {
      return fail(`That is larger than the limit of ${(most / 1e6).toLocaleString("en")} MB. Export a shorter period or fewer columns.`);
    }
    const form = new FormData();
    for (const [field, value] of Object.entries({ ...answers, kind, query: location.search })) form.append(field, value);
    for (const file of files) form.append("files", file);

    const ticket = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const request = new XMLHttpRequest();
    let sent = false;
    let cancelled = false;
    cancel = () => {
      [cancel, cancelled] = [null, true];
      // Hanging up does not stop a server that has the file. Its answer says whether this came in time.
      if (!sent) request.abort();
      fetch(address(`upload/cancel?ticket=${ticket}`), { method: "POST", keepalive: true }).catch(() => {});
    };
    request.open("POST", address(`upload?ticket=${ticket}`));
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
    request.upload.onload = () => {
      sent = true;
      text.textContent = "Reading the file…";
      bar.removeAttribute("value");
    };
    request.onerror = () => {
      if (cancelled) return;
      cancel = null;
      fail("It could not be sent. If it is a folder, zip it first; otherwise check that learnmap is still running.");
    };
    request.onload = () => {
      const answer = request.response ?? { error: `Something went wrong inside learnmap (status ${request.status}).` };
      if (cancelled) return tellIfStored(name, answer);
      cancel = null;
      if (answer.error) return fail(answer.error, answer.mend);
      if (!answer.question) return finish(answer);
      const choices = answer.answers.map(({ label, value }) => [label, () => send(files, kind, { ...answers, [answer.field]: value })]);
      show("asking", answer.title, answer.question, choices);
    };
    bar.value = 0;
    show("working", `Opening ${name}`, "Sending the file…");
    request.send(form);
  }

  function finish(answer) {
    if (answer.unread) window.learnmap.tell({ title: "The log is open, without grades", message: answer.unread, color: "yellow", autoClose: false });
    if (answer.open) open(answer.open);
    if (!answer.redraw) return;
    dialog.close();
    setProps("revision", { data: Date.now() });
    if (answer.news) window.learnmap.tell({ title: answer.title, message: answer.news, color: "brand", autoClose: 6000 });
  }

  function tellIfStored(name, answer) {
    if (!answer.open && !answer.redraw) return;
    setProps("revision", { data: Date.now() });
    const removal = answer.open ? "Delete it under Manage projects." : "Remove it on the Data page.";
    const remedy = answer.updated ? "The project now has its events too." : removal;
    window.learnmap.tell({ title: "Too late to cancel", message: `${name} had just been stored. ${remedy}`, color: "yellow", autoClose: false });
  }

  close.onclick = () => dialog.close();
  dialog.onclose = () => dialog.open || cancel?.();
  window.addEventListener("pagehide", () => cancel?.());
  picker.onchange = () => {
    send([...picker.files], picker.dataset.kind ?? "any");
    picker.value = "";
  };
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-upload]");
    if (!button) return;
    picker.dataset.kind = button.dataset.upload;
    picker.click();
  });

  const forUs = (event) => event.dataTransfer?.types.includes("Files") && !event.target.closest?.(".own-upload");
  let hiding;
  window.addEventListener("dragover", (event) => {
    if (!forUs(event)) return;
    event.preventDefault();
    veil.hidden = false;
    clearTimeout(hiding);
    hiding = setTimeout(() => (veil.hidden = true), 400); // dragleave also fires between elements
  });
  window.addEventListener("drop", (event) => {
    veil.hidden = true;
    if (!forUs(event)) return;
    event.preventDefault();
    send([...event.dataTransfer.files], document.querySelector("[data-upload=mend]") ? "mend" : "any");
  });
})();

// The control room's building blocks.

/** A page with its heading, and the buttons beside that. */
function page(title, actions, ...children) {
  document.title = `${title} · Control room`;
  return h("div.page", h("header", h("h1", { tabindex: -1 }, title), h("div.actions", actions)), ...children);
}

function card(title, actions, ...children) {
  return h("section.card", h("header", h("h2", title), h("div.actions", actions)), ...children);
}

const columns = (...groups) =>
  h(
    "div.columns",
    groups.map((group) => h("div.stack", group)),
  );
const small = (label, onclick, tone = "plain") => button(`small.${tone}`, onclick, label);
const addButton = (label, onclick) => button("small.plain", onclick, icon("plus"), label);
const pill = (text, tone = "plain") => h(`span.pill.${tone}`, text);
const statistic = (label, value) => h("div", h("dt", label), h("dd", value));

/** A row's own words: a title, and what else there is to say. */
function wording(title, ...details) {
  const said = details.filter(Boolean);
  return h(
    "div.wording",
    h("strong", { dir: "auto" }, title),
    said.length > 0 && h("small", said.join(" · ")),
  );
}

/**
 * A list whose rows `draw` fills. A row is drawn again only when its item changes, so a click is never lost.
 * When the row with the focus leaves, the one in its place takes the focus.
 */
function rowList(nothing, keyOf, draw) {
  const [list, empty, more] = [
    h("ol.rows"),
    h("p.nothing", { hidden: "" }, nothing),
    h("p.nothing", { hidden: "" }),
  ];
  const show = keyedList(list, "key", () => {
    const node = h("li");
    const redraw = redrawer(node, draw);
    return { node, update: ({ item }) => redraw(item) };
  });
  function update(items, total = items.length) {
    const focused = document.activeElement;
    const place = [...list.children].findIndex((row) => row.contains(focused));
    show(items.map((item, index) => ({ key: keyOf(item) ?? index, item })));
    if (place >= 0 && !list.contains(document.activeElement)) {
      const heir = (list.children[place] ?? list.lastChild)?.querySelector("button");
      (focused.isConnected ? focused : heir)?.focus();
    }
    empty.hidden = items.length > 0;
    more.hidden = total <= items.length;
    setText(more, `And ${figure(total - items.length)} more.`);
  }
  return {
    node: h("div", list, empty, more),
    update,
    updatePage: (result) => update(result?.items ?? [], result?.total),
  };
}

/** A form in a dialog, which closes once `action` has succeeded. */
function formDialog(title, submit, action, ...children) {
  async function save(values, node) {
    await action(values, node);
    dialog.close();
  }
  const submitter = typeof submit === "string" ? submitButton(submit) : submit;
  const buttons = h("div.actions", closeButton("secondary", "Cancel"), submitter);
  const dialog = openDialog("form", title, form("stack", save, ...children, buttons));
  return dialog;
}

/** Asks before something that is hard to undo. */
function confirmDialog(title, consequences, label, action) {
  const lines = [consequences].flat().map((line) => line && h("p", { dir: "auto" }, line));
  const dialog = formDialog(title, h("button.primary.danger", label), action, lines);
  // "Cancel" would be ambiguous beside "Cancel the show".
  setText(dialog.querySelector(".secondary"), "No, keep it");
}

const optional = { required: null };
const prose = { autocapitalize: "sentences", spellcheck: true, autocomplete: "off", dir: "auto" };

function textArea(label, name, value, attributes = {}, hint = null) {
  return labelled(label, h("textarea", { name, rows: 3, dir: "auto", ...attributes }, value ?? ""), hint);
}

/** `options` is `{value: label}`. */
function selection(name, options, chosen, attributes = {}) {
  const items = Object.entries(options).map(([value, text]) =>
    h("option", { value, selected: when(value === chosen) }, text),
  );
  return h("select", { name, ...attributes }, items);
}

function checkBox(label, name, isChecked, attributes = {}) {
  return h(
    "label.check",
    h("input", { type: "checkbox", name, checked: when(isChecked), ...attributes }),
    label,
  );
}

/** A switch for one of a show's rules. With `isInverse` it is on while the rule is off. */
function ruleSwitch(show, label, rule, isInverse = false) {
  let isSending = false;
  async function onchange() {
    isSending = true;
    const isOn = input.checked;
    try {
      await command("show.update", { show, [rule]: isOn !== isInverse });
    } catch (error) {
      input.checked = !isOn;
      toast(explain(error));
    }
    isSending = false;
  }
  const node = checkBox(label, rule, false, { role: "switch", onchange });
  const input = node.firstChild;
  return { node, update: (listing) => isSending || (input.checked = listing[rule] !== isInverse) };
}

/** Uploads a chosen file and shows it. Its address, or a link that is pasted, becomes the field `name`. */
function pictureField(label, name, current) {
  const value = h("input", { type: "hidden", name });
  const link = h("input", {
    type: "url",
    "aria-label": `${label}, as a link`,
    placeholder: "Or paste a link",
    autocomplete: "off",
    oninput: () => (value.value = link.value),
  });
  const [preview, status] = [h("div.chosen-picture"), h("small", { role: "status" })];
  const accept = "image/jpeg,image/png,image/webp,image/heic";
  const chooser = h("input", { type: "file", accept, onchange: upload });
  let latestFile = null;

  function choose(url) {
    const isUpload = uploadAddress(url, "medium") !== null;
    value.value = url;
    [link.value, link.hidden] = [isUpload ? "" : url, isUpload];
    const remover = small("Remove the picture", remove, "danger");
    fill(preview, isUpload && [staffPicture(url, "", "medium"), remover]);
  }
  function remove() {
    choose("");
    fill(status);
    chooser.value = "";
    chooser.focus();
  }
  async function upload() {
    const [file] = chooser.files;
    if (!file) return;
    latestFile = file;
    fill(status, "Uploading…");
    chooser.setCustomValidity("The picture is still on its way.");
    const options = { method: "POST", body: file, signal: AbortSignal.timeout(120_000) };
    const { url, error } = await request("pictures", options)
      .then(objectIn)
      .catch((error) => ({ error }));
    if (file !== latestFile) return;
    chooser.setCustomValidity("");
    if (url) choose(url);
    else chooser.value = "";
    fill(status, url ? "The picture is uploaded." : `The picture was not uploaded. ${uploadFault(error)}`);
  }
  choose(current ?? "");
  return h("div.field", labelled(label, chooser), value, link, preview, status);
}

function uploadFault(error) {
  const faults = {
    bad_picture: "Choose a JPEG, PNG, WebP or HEIC file.",
    body_too_long: "Choose a file of at most 20 MB.",
  };
  return faults[error.reason] ?? serverWords(error);
}

const portrait = ({ user, username, avatar: photo }) => avatar(user, username, photo);

/**
 * The fields of a command that adds (`old` is null) or updates: none that is empty, or none that is
 * unchanged.
 */
function changes(values, old) {
  const entries = Object.entries(values).map(([name, value]) => [name, value === "" ? null : value]);
  const isSame = (name, value) => JSON.stringify(value) === JSON.stringify(old?.[name] ?? null);
  return Object.fromEntries(entries.filter(([name, value]) => !isSame(name, value)));
}

/** A time as a `datetime-local` field has it, in the browser's zone. */
function localTime(time) {
  const date = new Date(time);
  return new Date(date - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 16);
}

/** Text to copy. The clipboard is closed to pages over plain HTTP, where it is selected instead. */
function copyField(label, text) {
  const input = h("input", { readonly: "", value: text });
  async function copy() {
    input.select();
    await navigator.clipboard?.writeText(text).then(
      () => toast("Copied."),
      () => {},
    );
  }
  return h("div.copy", labelled(label, input), button("secondary", copy, "Copy"));
}

/** Horizontal bars, from `{label, count, isRight}`. */
function barChart(bars) {
  const total = Math.max(
    1,
    bars.reduce((sum, { count }) => sum + count, 0),
  );
  function row({ label, count, isRight }) {
    const share = `${Math.round((100 * count) / total)}%`;
    const mark = isRight && [icon("check"), unseen("Correct: ")];
    const node = h(
      isRight ? "li.right" : "li",
      mark,
      h("bdi", label),
      h("strong", figure(count)),
      h("small", share),
    );
    node.style.setProperty("--share", count / total);
    return node;
  }
  return h("ol.bars", bars.map(row));
}

/** A dialog with a list that follows `query` for as long as it is open. */
function listDialog(classes, title, query, list, note = null) {
  const done = h("div.actions", closeButton("secondary", "Done"));
  const whileOpen = new AbortController();
  openDialog(classes, title, note, list.node, done).addEventListener("close", () => whileOpen.abort());
  pollTogether(
    () => ({ query }),
    { seconds: 3, signal: whileOpen.signal },
    (results) => list.updatePage(results.query),
  );
}

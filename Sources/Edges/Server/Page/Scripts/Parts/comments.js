// The comments under a post, and the field in which posts and comments are written.

/** A field and a button that send `command` with `fields` and the text. */
function composer(command, fields, { label, placeholder, action, rows, onSent }) {
  const attributes = { name: "text", "aria-label": label, required: "", maxlength: 500, dir: "auto" };
  const draft = h("textarea", { ...attributes, placeholder, rows });
  const note = h("p.note", { role: "status" });
  async function publish({ text }) {
    if (!text.trim()) return;
    fill(note);
    const { held } = await send(command, { ...fields, text: text.trim() });
    if (draft.value === text) draft.value = "";
    if (held) fill(note, t("Thanks! It will appear once the crew has approved it."));
    else announce(t("Posted"));
    onSent?.();
  }
  return form(
    "inline",
    publish,
    draft,
    h("button.primary.round", { "aria-label": action }, icon("arrow")),
    note,
  );
}

/** A button with the number of comments, and the thread that it opens. */
function commentThread(post, user) {
  const [count, list] = [h("span"), h("ol")];
  const toggle = button("quiet.like", openOrClose, icon("bubble"), unseen(t("Comments")), count);
  const node = h("div.thread", { hidden: "" });
  const draw = redrawer(list, (comments) => comments.map(row));
  let known = 0;
  toggle.setAttribute("aria-expanded", false);

  const load = () =>
    ask("comments", { post, limit: 200 }).then(
      ({ items }) => draw(items),
      () => {},
    );
  function row({ comment, author, username, text }) {
    const action = author === user ? deleteButton("comment", comment) : reportButton("comment", comment);
    return h("li", h("bdi.name", username), action, h("p", { dir: "auto" }, text));
  }
  function openOrClose() {
    node.hidden = !node.hidden;
    toggle.setAttribute("aria-expanded", !node.hidden);
    if (node.hidden) return;
    const words = { label: t("Your comment"), placeholder: t("Reply…"), action: t("Send") };
    if (!node.firstChild)
      fill(node, list, composer("comment.add", { post }, { ...words, rows: 1, onSent: load }));
    load();
  }
  function update({ comments }) {
    setText(count, comments ? figure(comments) : "");
    if (comments !== known && !node.hidden) load();
    known = comments;
  }
  return { toggle, node, update };
}

/** `noun` is "post" or "comment". */
function deleteButton(noun, id) {
  async function remove() {
    if (confirm(t("Delete what you wrote?")) && (await sendOrToast(`${noun}.delete`, { [noun]: id })))
      toast(t("It is deleted."));
  }
  return button("quiet", remove, t("Delete"));
}

function reportButton(noun, id) {
  async function report() {
    if (confirm(t("Report this to the crew?")) && (await sendOrToast(`${noun}.report`, { [noun]: id })))
      toast(t("Thanks. The crew will have a look."));
  }
  return button("quiet", report, t("Report"));
}

// Forms, and the small pieces that every view uses.

/** A control with its label, and perhaps a hint. */
function labelled(label, control, hint = null) {
  control.id = newID();
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div.field",
    h("label", { for: control.id }, label),
    control,
    hint && h("small", { id: `${control.id}-hint` }, hint),
  );
}

function field(label, name, attributes = {}, hint = null) {
  const plain = { required: "", autocapitalize: "none", spellcheck: false };
  return labelled(label, h("input", { name, ...plain, ...attributes }), hint);
}

/** A form that hands its values to `action`, one submission at a time, and shows a refusal in words. */
function form(classes, action, ...children) {
  const problem = h("p.problem", { role: "alert" });
  const node = h(`form.${classes}`, { onsubmit }, ...children, problem);
  async function onsubmit(event) {
    event.preventDefault();
    if (node.classList.contains("busy")) return;
    node.classList.add("busy");
    fill(problem);
    try {
      await action(Object.fromEntries(new FormData(node)), node);
    } catch (error) {
      fill(problem, explain(error)).scrollIntoView({ block: "nearest" });
    } finally {
      node.classList.remove("busy");
    }
  }
  return node;
}

function submitButton(label) {
  return h("button.primary", label);
}

/** Sends a command that has no form, and says whether it was accepted. */
async function sendOrToast(command, fields) {
  try {
    await send(command, fields);
    return true;
  } catch (error) {
    toast(explain(error));
    return false;
  }
}

/** What stands in for an empty list. It is hidden until the list is known to be empty. */
function emptyState(iconName, title, text) {
  return h("div.empty", { hidden: "" }, icon(iconName), h("p.title", title), h("p", text));
}

/** A view with one thing to do. */
function doorway(title, lead, ...children) {
  document.title = `${title} · Tallybook`;
  const heading = h(title.length > 36 ? "h1.long" : "h1", { tabindex: -1, dir: "auto" }, title);
  return h("main.doorway", logo(), heading, h("p.lead", lead), ...children);
}

/** Opens a dialog, which leaves the document when it closes. */
function openDialog(classes, title, ...children) {
  const heading = h("h2", { id: newID(), dir: "auto" }, title);
  const node = h(
    `dialog.${classes}`,
    { "aria-labelledby": heading.id, onclose: () => node.remove() },
    h("div.stack", heading, ...children),
  );
  document.getElementById("view").append(node);
  node.showModal();
  return node;
}

/** A button that closes the dialog that it is in. */
function closeButton(classes, label) {
  return button(classes, (event) => event.target.closest("dialog").close(), label);
}

/** Opens a login, and gives its `user` and `token`. */
async function openLogin(login, password) {
  const open = () => send("login.open", { login: login.trim(), password });
  let opened = await open();
  // The answer to a retry holds no token, so a login whose first answer was lost is opened anew.
  if (!opened.token) opened = await open();
  if (!opened.token) throw Refusal.unreachable();
  return { user: opened.user, token: opened.token };
}

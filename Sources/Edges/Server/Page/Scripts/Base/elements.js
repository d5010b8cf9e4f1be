// Building the document. Strings only ever become text nodes, so nothing that a user writes is read as HTML.

/** An element from "tag.class.class", then attributes if the first part is a plain object, then children. */
function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  return fill(node, ...parts);
}

/** Replaces a node's children. False and missing ones are left out, so `condition && child` works. */
function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

/** Leaves equal text alone, which keeps a selection, and keeps screen readers from repeating it. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** The value of an attribute such as `hidden` or `checked`, which counts by being there. */
const when = (condition) => (condition ? "" : null);

let lastID = 0;
const newID = () => `id${++lastID}`;

const nextViewSignal = oneAtATime();

/** Replaces the view. `view` gets a signal that aborts when it is replaced in turn. */
function present(view) {
  const node = view(nextViewSignal());
  fill(document.getElementById("view"), node);
  document.documentElement.classList.toggle("studio", node.matches(".screen, .off-air"));
  scrollTo(0, 0);
  node.querySelector("h1").focus();
}

/**
 * Gives a function that fills `node` with what `draw` makes of a value, unless the value is the same as
 * before.
 */
function redrawer(node, draw) {
  let drawn = null;
  return (value) => {
    const text = JSON.stringify([value]);
    if (text === drawn) return;
    drawn = text;
    const controls = () => [...node.querySelectorAll("button, a")];
    const focused = controls().indexOf(document.activeElement);
    fill(node, draw(value));
    if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus({ preventScroll: true });
  };
}

function button(classes, onclick, ...children) {
  return h(`button.${classes}`, { type: "button", onclick }, ...children);
}

/** Hands a Blob to the browser as a download. */
function saveFile(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Text for screen readers alone. */
function unseen(text) {
  return h("span.unseen", text);
}

/**
 * Gives a function that makes `parent` show a list of items. `create` makes a part, `{node, update}`, once
 * for each value of the field `key`. Parts live on between updates, and so do the focus and half-typed text
 * in them.
 */
function keyedList(parent, key, create) {
  const parts = new Map();
  return (items) => {
    const wanted = new Set(items.map((item) => item[key]));
    for (const [id, part] of parts) {
      if (wanted.has(id)) continue;
      part.node.remove();
      parts.delete(id);
    }
    items.forEach((item, index) => {
      if (!parts.has(item[key])) parts.set(item[key], create(item));
      const { node, update } = parts.get(item[key]);
      if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
      update(item);
    });
  };
}

/** Runs `change`, and lets the children of `parent` glide from where they were to where they are. */
function glide(parent, change) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return change();
  const before = new Map([...parent.children].map((node) => [node, [node.offsetLeft, node.offsetTop]]));
  change();
  for (const [node, [left, top]] of before) {
    const [x, y] = [left - node.offsetLeft, top - node.offsetTop];
    if (!x && !y) continue;
    // What has moved to another column fades in there, so that it crosses no other.
    const frames = x && y ? { opacity: [0, 1] } : { translate: [`${x}px ${y}px`, "0 0"] };
    node.animate(frames, { duration: 450, easing: "ease-out" });
  }
}

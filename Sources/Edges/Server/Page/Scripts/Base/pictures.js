// Icons, avatars and staff's pictures.

const outlines = {
  tally: "M6 5v14M10 5v14M14 5v14M18 5v14M3 16l18-8",
  bolt: "M13 3 5 14h6l-1 7 9-11h-6z",
  bubble: "M7 4h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3h-6l-4 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
  podium: "M9 20V5h6v15M9 10H3v10h18v-7h-6",
  heart: "M12 20c-5-3.5-8-6.5-8-10.5a4.2 4.2 0 0 1 8-1.8 4.2 4.2 0 0 1 8 1.8c0 4-3 7-8 10.5z",
  check: "m5 13 4.5 4.5L19 7",
  cross: "m6 6 12 12M18 6 6 18",
  arrow: "M12 19V5m-6 6 6-6 6 6",
  down: "M12 5v14m-6-6 6 6 6-6",
  plus: "M12 5v14M5 12h14",
  trophy: "M7 4h10v5a5 5 0 0 1-10 0zM7 6H4v1a4 4 0 0 0 3.5 4M17 6h3v1a4 4 0 0 1-3.5 4M12 14v6m-4 0h8",
  gift: "M4 8h16v4H4zM6 12v8h12v-8M12 8v12M12 8C11 3 6 4 8 8m4 0c1-5 6-4 4 0",
  megaphone: "M4 10v4h4l10 5V5L8 10zM8 14l1 6M21 10v4",
  bell: "M6 17v-6a6 6 0 0 1 12 0v6l1.5 1h-15zM10 21h4",
  star: "m12 3.5 2.6 5.5 5.9.8-4.3 4.1 1.1 5.9-5.3-2.9-5.3 2.9 1.1-5.9L3.5 9.8l5.9-.8z",
  calendar: "M4 6h16v14H4zM4 11h16M8 3v5M16 3v5",
  sliders: "M4 7h9m4 0h3M4 17h3m4 0h9M13 4v6h4V4zM7 14v6h4v-6z",
  list: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  chart: "M4 4v16h16M9 16v-5M14 16V7M19 16v-7",
  flag: "M5 21V4h13l-3 4.5 3 4.5H5",
  people:
    "M9 11a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7zM3 20a6 6 0 0 1 12 0M16 4.5a3.5 3.5 0 0 1 0 6M18 15a6 6 0 0 1 3 5",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
};

function drawing(viewBox, outline) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", viewBox);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", outline);
  return fill(svg, path);
}

function icon(name) {
  const node = drawing("0 0 24 24", outlines[name]);
  node.setAttribute("class", "icon");
  return node;
}

function logo() {
  return h("span.logo", icon("tally"));
}

/** A user's uploaded photo, or else their initial. A link to another host is never loaded. */
function avatar(user, username, photo = null) {
  const src = uploadAddress(photo, "small");
  const onerror = (event) => event.target.replaceWith(initialOf(user, username));
  return src ? h("img.avatar", { src, alt: "", onerror }) : initialOf(user, username);
}

/** A letter on a disc, in a hue that the user's id picks. */
function initialOf(user, username) {
  const initial = username?.match(/[\p{L}\p{N}]/u)?.[0].toUpperCase();
  const node = h("span.avatar", { "aria-hidden": true }, initial ?? icon("tally"));
  const hue = [...(user ?? "")].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0) * 47) % 360, 42);
  node.style.setProperty("--hue", hue);
  return node;
}

/**
 * Where this page gets an uploaded picture in `size`, or null if `url` is any other link. The address is
 * relative, since the page may have been opened at another address than the server's public one.
 */
function uploadAddress(url, size) {
  const path = url?.match(/\/(v1\/pictures\/[\w-]+\?expires=\d+&signature=\w+)(&size=\w+)?$/)?.[1];
  return path ? `${path}&size=${size}` : null;
}

/** The picture in a member's post, if it is an upload. The server leaves out those that may not be shown. */
function membersPicture(url, alt) {
  const src = uploadAddress(url, "medium");
  return src && h("img", { src, alt, onerror: (event) => event.target.remove() });
}

/** Only for a `url` that staff chose, since a link tells its host who is looking. */
function staffPicture(url, alt, size = "small") {
  const src = uploadAddress(url, size) ?? url;
  return h("img", { src, alt, onerror: (event) => event.target.replaceWith(alt) });
}

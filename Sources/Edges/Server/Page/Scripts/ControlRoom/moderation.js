// Approving and hiding posts, dealing with their authors, and working through reports.

/** The name and the id with which commands act on a post or a comment. */
function subjectOf({ post, comment }) {
  return comment ? ["comment", { comment }] : ["post", { post }];
}

/** Who wrote it, and what. An uploaded picture is shown, and a link to another host is only named. */
function quotation({ author, username, title, text, image, comment }, show, ...notes) {
  const name = h("bdi", username ?? "The show");
  const upload = uploadAddress(image, "medium");
  return h(
    "div.wording.quotation",
    h(
      "p.byline",
      author ? button("author", () => attempt(() => personDialog(author, show)), name) : name,
      comment && pill("Comment"),
      notes,
    ),
    title && h("strong", { dir: "auto" }, title),
    h("p.quoted", { dir: "auto" }, text ?? "Staff may not read this."),
    upload
      ? h("img.attached", { src: upload, alt: "The picture in this post" })
      : image && h("small", `With a picture: ${image}`),
  );
}

/** The queue of a show, or without one that of the general news. */
function heldList(nothing, show) {
  function row(item) {
    const [noun, id] = subjectOf(item);
    const approve = small("Approve", () => act(`${noun}.approve`, id), "good");
    return [
      h(
        "div.actions",
        approve,
        small("Reject", () => act(`${noun}.hide`, id), "danger"),
      ),
      quotation(item, show),
    ];
  }
  return rowList(nothing, ({ post, comment }) => `${post} ${comment}`, row);
}

function wallRow(item, show) {
  const comments =
    item.comments > 0 && small(counted(item.comments, "comment"), () => commentsDialog(item, show));
  const hide = small("Hide", () => act("post.hide", { post: item.post }), "danger");
  return [quotation(item, show), h("div.actions", comments, hide)];
}

function wallDialog(show) {
  const list = rowList(
    "Nobody has posted yet.",
    ({ post }) => post,
    (post) => wallRow(post, show),
  );
  listDialog("form.wide", "On the wall", { query: "feed", feed: `wall:${show}`, limit: 500 }, list);
}

function commentsDialog({ post }, show) {
  const row = (item) => [
    quotation(item, show),
    small("Hide", () => act("comment.hide", { comment: item.comment }), "danger"),
  ];
  const list = rowList("There are none.", ({ comment }) => comment, row);
  listDialog("form", "Comments", { query: "comments", post, limit: 200 }, list);
}

function reportsPage(signal) {
  const keyOf = ({ post, comment }) => `${post} ${comment}`;
  function reportRow(item) {
    const [noun, id] = subjectOf(item);
    const notes = [
      pill(counted(item.reports, "report"), "bad"),
      item.edited && pill("Edited since"),
      item.deleted && pill("Deleted"),
    ];
    const words = quotation(item, null, notes);
    const reasons = new Set(item.reasons.map((reason) => `Reason: ${reason}`));
    const later = (item.laterVersions ?? []).map(({ text }) => `Later: ${text}`);
    words.append(
      ...[...later, ...reasons].map((line) =>
        h("small", { dir: "auto" }, line),
      ),
    );
    const hide = !item.deleted && small("Hide", () => act(`${noun}.hide`, id), "danger");
    return [
      h(
        "div.actions",
        small("Dismiss", () => act("report.dismiss", id)),
        hide,
      ),
      words,
    ];
  }
  function hiddenRow(item) {
    const [noun, id] = subjectOf(item);
    return [quotation(item, null), small("Restore", () => act(`${noun}.restore`, id))];
  }
  const reports = rowList("Nothing has been reported.", keyOf, reportRow);
  const hidden = rowList("Nothing is hidden.", keyOf, hiddenRow);
  const held = heldList("None is waiting for approval. A show’s own posts wait on its On air page.", null);
  const words = h("div");
  const drawWords = redrawer(words, (list) =>
    form(
      "stack",
      ({ words }) =>
        command("words.set", { words: words.split(/[\s,;]+/).filter(Boolean) }).then(() => toast("Saved.")),
      textArea(
        "Words, separated by commas",
        "words",
        list.join(", "),
        { rows: 4 },
        "A public post or comment with one of them waits for approval, and no new name may contain one.",
      ),
      h("div.actions", h("button.secondary", "Save the words")),
    ),
  );
  const queries = {
    reports: { query: "reports", limit: 50 },
    hidden: { query: "reports", hidden: true, limit: 200 },
    held: { query: "held-posts", limit: 50 },
    words: { query: "words" },
  };
  follow(queries, signal, (results) => {
    reports.updatePage(results.reports);
    hidden.updatePage(results.hidden);
    held.updatePage(results.held);
    drawWords(results.words?.words ?? []);
  });
  return page(
    "Reports",
    null,
    columns(
      [card("Reported", null, reports.node), card("Hidden", null, hidden.node)],
      [card("Word filter", null, words), card("Comments on the general news", null, held.node)],
    ),
  );
}

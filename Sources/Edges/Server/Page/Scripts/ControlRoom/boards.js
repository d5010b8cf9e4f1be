// Any board, now or as it stood, and why a score is what it is.

const isRunByStaff = (board) => /^(show|custom):/.test(board);

function scoreRow({ rank, user, username, points }, board, show) {
  const name = user
    ? button("author", () => attempt(() => personDialog(user, show)), h("bdi", username))
    : "A guest";
  return [
    h("span.number", figure(rank)),
    h("div.wording", h("p.byline", name)),
    h("strong.score", figure(points), unseen(" points")),
    user &&
      isRunByStaff(board) &&
      small(["Why?", unseen(` ${username}`)], () => attempt(() => scoreDialog(board, user, username))),
  ];
}

const scoreCauses = {
  "post.published": "Posted on the wall",
  "post.approved": "A post was approved",
  "post.held": "A post was edited, and waits for approval",
  "post.hidden": "A post was hidden",
  "post.restored": "A post was restored",
  "post.deleted": "A post was deleted",
  "comment.added": "Commented on the wall",
  "comment.approved": "A comment was approved",
  "comment.held": "A comment was edited, and waits for approval",
  "comment.hidden": "A comment was hidden",
  "comment.restored": "A comment was restored",
  "comment.deleted": "A comment was deleted",
  "question.closed": "Answered a question",
  "question.withdrawn": "A question was taken back",
  "question.removed": "A question was removed",
  "answer.graded": "An answer was graded",
  "answer.rescored": "An answer key was fixed",
  "points.awarded": "Awarded by staff",
  "show.dismissed": "Removed from the show",
  "show.admitted": "Admitted again",
};

async function scoreDialog(board, user, username) {
  const history = await askWhole("score-history", { board, user });
  const questions = board.startsWith("show:") ? await askWhole("questions", { show: board.slice(5) }) : [];
  const row = ({ type, change, reason, question, date }) =>
    h(
      "li",
      wording(
        scoreCauses[type] ?? type,
        date,
        reason,
        questions.find((it) => it.question === question)?.text,
      ),
      h("strong.score", (change > 0 ? "+" : "") + figure(change)),
    );
  const sum = history.reduce((sum, { change }) => sum + change, 0);
  const rows = h("ol.rows", history.map(row), h("li", wording("In all"), h("strong.score", figure(sum))));
  openDialog("form", `The score of ${username}`, rows, h("div.actions", closeButton("secondary", "Close")));
}

const boardPeriods = {
  all: { label: "All time", period: "all" },
  today: { label: "Today", period: "day", daysAgo: 0 },
  yesterday: { label: "Yesterday", period: "day", daysAgo: 1 },
  week: { label: "This week", period: "week", daysAgo: 0 },
  lastWeek: { label: "Last week", period: "week", daysAgo: 7 },
};

/** The fields that name a period, counted from the moment `asOf`, or else from now. */
function periodFields({ period, daysAgo }, asOf) {
  if (period === "all") return {};
  // The server knows the admin's today by their home zone, which may not be the browser's.
  if (!asOf && daysAgo === 0) return { period };
  const day = new Date(asOf || serverClock.now());
  day.setDate(day.getDate() - daysAgo);
  return { period, date: localTime(day).slice(0, 10) };
}

/** Every board that an admin may read, as a list of `[heading, [[board, label], …]]`. */
async function readableBoards() {
  const [shows, custom, features, standard] = await Promise.all([
    askWhole("agenda", {}),
    askWhole("custom-boards", {}),
    askWhole("custom-boards", { features: true }),
    // A server may run without these two features.
    askTogether({
      Health: { query: "leaderboard", board: "health", limit: 1 },
      Focus: { query: "leaderboard", board: "focus", limit: 1 },
    }),
  ]);
  const byName = (list) => list.map(({ board }) => [board, board.replace(/^\w+:/, "")]);
  const groups = {
    Shows: shows
      .reverse()
      .map(({ show, title, starts }) => [`show:${show}`, `${title}, ${dayAndTime(starts)}`]),
    "Custom boards": byName(custom),
    Community: [
      ...Object.keys(standard)
        .filter((name) => standard[name])
        .map((name) => [name.toLowerCase(), name]),
      ...byName(features),
    ],
  };
  return Object.entries(groups).filter(([, boards]) => boards.length);
}

function boardsPage(signal, show) {
  const [controls, list] = [h("div"), h("div", { role: "status" })];
  const periods = Object.entries(boardPeriods).map(([name, { label }]) => [name, label]);
  const period = labelled("Period", selection("period", Object.fromEntries(periods), "all"));
  const group = field("Group", "group", { ...optional, placeholder: "Everyone" });
  const moment = field("As it stood at", "asOf", { ...optional, type: "datetime-local", step: 1 });
  const note = h(
    "p.nothing",
    "Earlier states of this board would reveal members’ routines, so they stay closed.",
  );

  async function look({ board, period = "all", group, asOf }) {
    const fields = new URLSearchParams({
      board: group ? `${board}:${group.trim()}` : board,
      limit: 100,
      ...periodFields(boardPeriods[period], asOf),
      ...(asOf && { asOf: new Date(asOf).toISOString() }),
    });
    fill(list);
    // The past is folded from the log, which may take a while.
    const result = await request(`${asOf ? "past" : "queries"}/leaderboard?${fields}`, { signal }).then(
      resultIn,
    );
    // "Why?" explains today's score over all time, and so would not add up to any other.
    const explained = asOf || period !== "all" ? "" : board;
    const rows = rowList(
      "This board is empty.",
      ({ user }) => user,
      (entry) => scoreRow(entry, explained, null),
    );
    rows.updatePage(result);
    const name = controls.querySelector(`option[value="${CSS.escape(board)}"]`).text;
    const span = !board.startsWith("show:") && boardPeriods[period].label;
    const details = [group, span, asOf ? `As it stood on ${dayAndTime(asOf)}` : "Now"];
    fill(list, card(name, h("small", details.filter(Boolean).join(" · ")), rows.node));
  }
  /** Leaves out the fields that do not apply to this board. */
  function offerFieldsFor(board) {
    const isPersonal = board === "health" || board === "focus";
    const offers = [
      [period, !board.startsWith("show:")],
      [group, board.startsWith("feature:")],
      [moment, !isPersonal],
    ];
    for (const [node, isOffered] of offers) node.hidden = node.querySelector("[name]").disabled = !isOffered;
    note.hidden = !isPersonal;
  }
  async function load() {
    const option = ([value, text]) => h("option", { value, selected: when(value === `show:${show}`) }, text);
    const groups = await readableBoards();
    const options = groups.map(([label, boards]) => h("optgroup", { label }, boards.map(option)));
    if (!options.length) return fill(list, card("No boards yet", null, h("p.nothing", "Each show has one.")));
    const boards = h("select", { name: "board", onchange: () => offerFieldsFor(boards.value) }, options);
    const fields = [labelled("Board", boards), group, period, moment];
    const entry = form("filters", look, fields, submitButton("Show"));
    offerFieldsFor(boards.value);
    fill(controls, card("Choose a board", null, entry, note));
    entry.requestSubmit();
  }
  attempt(load);
  return page("Boards", null, controls, list);
}

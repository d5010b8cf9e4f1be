// Running a show: the next step, the question on air, the wall and the finale.

function onAirPage(signal, show) {
  const step = stepButton(signal);
  const [figures, current] = [h("dl.statistics"), h("div.stack")];
  const rules = [
    ruleSwitch(show, "Door open", "locked", true),
    ruleSwitch(show, "Wall open", "wallClosed", true),
    ruleSwitch(show, "Posts wait for approval", "moderated"),
  ];
  const drawFigures = redrawer(figures, (values) =>
    Object.entries(values).map(([label, value]) => statistic(label, value)),
  );
  const onAir = currentQuestion(current, signal);
  const order = rowList("This show has no questions.", ({ question }) => question, orderRow);
  order.node.classList.add("brief");
  const queue = heldList("Nothing is waiting.", show);
  const posts = rowList(
    "Nobody has posted yet.",
    ({ post }) => post,
    (post) => wallRow(post, show),
  );
  const board = rowList(
    "No points yet.",
    ({ user }) => user,
    (entry) => scoreRow(entry, `show:${show}`, show),
  );
  const podium = h("div");
  const drawPodium = redrawer(podium, (places) => podiumRow(places, show));
  const prizes = rowList(
    "This show has no prizes.",
    ({ prize }) => prize,
    (prize) => drawRow(prize, show),
  );

  const queries = {
    show: { query: "show", show },
    stage: { query: "stage", show },
    questions: { query: "questions", show, limit: 1000 },
    held: { query: "held-posts", show, limit: 30 },
    reports: { query: "reports", limit: 1 },
    wall: { query: "feed", feed: `wall:${show}`, limit: 12 },
    board: { query: "leaderboard", board: `show:${show}`, limit: 10 },
    prizes: { query: "prizes", show, limit: 200 },
  };
  follow(queries, signal, (results) => {
    if (!results.show) return;
    const questions = numbered(results.questions);
    const asked = askedQuestions(results.questions);
    onAir(asked.find(isOpen) ?? asked[0] ?? null, results.show.admitted);
    step.update(nextStep(show, questions, results));
    drawFigures({
      "Join code": results.show.code ?? "None",
      Audience: figure(results.show.admitted),
      Asked: `${asked.length} of ${questions.length}`,
      Waiting: figure(results.held?.total ?? 0),
      Reports: figure(results.reports?.total ?? 0),
    });
    for (const rule of rules) rule.update(results.show);
    order.update(questions);
    queue.updatePage(results.held);
    posts.update(results.wall?.items ?? []);
    board.update(results.board?.items ?? []);
    drawPodium(results.stage?.podium ?? []);
    prizes.updatePage(results.prizes);
  });

  async function sendAnnouncement({ text }, node) {
    await command("announcement.send", { show, text });
    node.reset();
    toast("Announced.");
  }
  const words = h("input", {
    name: "text",
    required: "",
    "aria-label": "Announcement",
    placeholder: "To everyone",
    ...prose,
  });
  return page(
    "On air",
    rules.map((rule) => rule.node),
    h("div.console", step.node, figures),
    columns(
      [
        h("section.card", { "aria-label": "The question" }, current),
        card("Running order", null, order.node),
        card("Finale", null, podium, prizes.node),
        card("Leaderboard", null, board.node),
      ],
      [
        card("Announce", null, form("inline", sendAnnouncement, words, h("button.secondary", "Announce"))),
        card("Waiting for approval", null, queue.node),
        card(
          "On the wall",
          small("All posts", () => wallDialog(show)),
          posts.node,
        ),
      ],
    ),
  );
}

/** `{label, detail, run}`: each question in turn, then the podium, then each draw. */
function nextStep(show, questions, { stage, board, prizes }) {
  const sending = (name, fields) => () => command(name, fields);
  const [open, waiting] = [questions.find(isOpen), questions.find(({ state }) => state === "unopened")];
  const prize = prizes?.items.find((prize) => prize.show === show && !prize.place && !prize.drawn);
  if (open ?? waiting) {
    const { question, number, text } = open ?? waiting;
    const [verb, name] = open ? ["Close", "question.close"] : ["Open", "question.open"];
    return { label: `${verb} question ${number}`, detail: text, run: sending(name, { question }) };
  }
  if (board?.total && !stage?.podium.length)
    return {
      label: "Show the podium",
      detail: "Trophies and prizes for the first places",
      run: sending("show.award", { show }),
    };
  if (prize)
    return {
      label: "Draw the raffle",
      detail: prize.title,
      run: sending("raffle.draw", { show, prize: prize.prize }),
    };
  if (!questions.length && !board?.total)
    return {
      label: "Write the questions",
      detail: "This show has none yet",
      run: () => (location.hash = `questions/${show}`),
    };
  return {
    label: "See the results",
    detail: "That was the show",
    run: () => (location.hash = `results/${show}`),
  };
}

/** The big button, which N and a presenter's remote press too. */
function stepButton(signal) {
  const [label, detail] = [h("strong", "…"), h("span", { dir: "auto" })];
  const node = button("step-button", take, h("div", label, detail), h("kbd", { "aria-hidden": true }, "N"));
  let [step, timer, isBusy] = [null, null, false];
  node.setAttribute("aria-keyshortcuts", "N PageDown");
  node.setAttribute("aria-disabled", true);

  /**
   * A press that was meant for the step before must not take this one, as when a question has just run out.
   */
  function rest() {
    node.setAttribute("aria-disabled", true);
    clearTimeout(timer);
    timer = setTimeout(() => node.setAttribute("aria-disabled", isBusy), 600);
  }
  async function take() {
    if (node.getAttribute("aria-disabled") === "true") return;
    isBusy = true;
    rest();
    await attempt(step.run);
    isBusy = false;
    rest();
  }
  function onKey(event) {
    const isTyping =
      event.target.closest("input:not([type=checkbox]), textarea, select") ||
      document.querySelector("dialog");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!["n", "N", "PageDown"].includes(event.key)) return;
    event.preventDefault();
    take();
  }
  function update(next) {
    if (next.label !== step?.label || next.detail !== step?.detail) {
      rest();
      announce(`Next: ${next.label}`);
    }
    step = next;
    setText(label, step.label);
    setText(detail, step.detail);
  }
  document.addEventListener("keydown", onKey, { signal });
  return { node, update };
}

/** Gives a function that fills `node` with the latest question and its answers so far. */
function currentQuestion(node, signal) {
  const [head, count, chart, actions] = [h("header"), h("p.answered"), h("div"), h("div.actions")];
  const drawHead = redrawer(head, (question) =>
    question
      ? [
          h(
            "div",
            h("p.caption", `Question ${question.number} · ${isOpen(question) ? "Open" : "Closed"}`),
            h("h2", { dir: "auto" }, question.text),
          ),
          isOpen(question) && question.deadline && countdown(question, () => {}),
        ]
      : h(
          "div",
          h("h2", "No question is on air"),
          h("p.nothing", "The big button, or the N key, takes the next step."),
        ),
  );
  const drawChart = redrawer(chart, (bars) => barChart(bars));
  const drawActions = redrawer(actions, (question) => question && correctionButtons(question));
  fill(node, head, count, chart, actions);
  const nextSignal = oneAtATime(signal);
  let [question, audience, answers] = [null, 0, {}];

  function draw() {
    const { counts, groups } = answers;
    drawHead(question);
    setText(count, question ? `${figure(counts?.answers ?? 0)} of ${figure(audience)} answered` : "");
    drawChart(question ? answerBars(question, counts, groups) : []);
    drawActions(question);
  }
  function onAnswers(results) {
    answers = results;
    draw();
  }
  function followAnswers({ question, choices }, signal) {
    const counts = { query: "question-results", question };
    if (choices.length) return follow({ counts }, signal, onAnswers);
    // Grouping reads every typed answer.
    const groups = { query: "answer-groups", question, limit: 8 };
    pollTogether(() => ({ counts, groups }), { seconds: 1, signal }, onAnswers);
  }
  return (latest, admitted) => {
    if (latest?.question !== question?.question) {
      const whileLatest = nextSignal();
      answers = {};
      if (latest) followAnswers(latest, whileLatest);
    }
    [question, audience] = [latest, admitted];
    draw();
  };
}

function correctionButtons(question) {
  const takeBack = () =>
    confirmDialog(
      "Take this question back?",
      "Its answers and their points are dropped, and it can be opened again.",
      "Take it back",
      () => command("question.withdraw", { question: question.question }),
    );
  return [
    !question.choices.length && small("Grade", () => gradingDialog(question)),
    !question.poll && small("Fix the answer key", () => keyDialog(question)),
    small("Take back", takeBack, "danger"),
  ];
}

function orderRow(item) {
  const open = () => act("question.open", { question: item.question });
  const close = () => act("question.close", { question: item.question });
  const review = () => attempt(() => reviewDialog(item));
  const [label, action] = { unopened: ["Open", open], open: ["Close", close], closed: ["Review", review] }[
    item.state
  ];
  const mark = isOpen(item) && statePill(item);
  return [h("span.number", item.number), questionWording(item), mark, small(label, action)];
}

/** How an earlier question was answered, with the buttons that correct it. */
async function reviewDialog(item) {
  const { question, number, choices } = item;
  const { counts, groups } = await askTogether({
    counts: { query: "question-results", question },
    groups: !choices.length && { query: "answer-groups", question, limit: 8 },
  });
  const dialog = openDialog(
    "form",
    `Question ${number}`,
    h("p", { dir: "auto" }, item.text),
    barChart(answerBars(item, counts, groups)),
    h("div.actions", closeButton("small.plain", "Close"), correctionButtons(item)),
  );
  dialog.addEventListener("click", (event) => event.target.closest("button") && dialog.close(), true);
}

function podiumRow(places, show) {
  const names = places.map(({ rank, username }) => `${ordinal(rank)} ${username}`);
  const action = places.length
    ? small("Take back", () => act("show.revoke-awards", { show }), "danger")
    : small("Award", () => act("show.award", { show }));
  const words = wording("The podium", ...(names.length ? names : ["Trophies for the first three places"]));
  return h("ol.rows", h("li", h("span.symbol", icon("podium")), words, action));
}

function drawRow(details, show) {
  const { prize, place, drawn } = details;
  const undo = () =>
    confirmDialog(
      "Void this draw?",
      "The winner loses the prize, and it can be drawn again.",
      "Void it",
      () => command("raffle.void", { prize }),
    );
  const action = drawn
    ? small("Void", undo, "danger")
    : small("Draw", () => act("raffle.draw", { show, prize }));
  return [h("span.symbol", icon(place ? "trophy" : "gift")), prizeWording(details), !place && action];
}

// The phone's tabs for the game. Each is `{node, follow}`: `follow(signal)` keeps it live while it is in
// front.

function quizTab({ show }) {
  const place = standing();
  const [cards, earlier, ending] = [h("div.stack"), h("ol"), h("div")];
  const showFinale = redrawer(ending, (finale) => finale && finaleCard(finale));
  const history = h("section.earlier", { hidden: "" }, h("h2", t("Earlier questions")), earlier);
  const empty = emptyState(
    "bolt",
    t("Get ready"),
    t("Questions appear here as they are asked. A quick right answer earns the most."),
  );
  const showEarlier = redrawer(earlier, (questions) => questions.map(earlierQuestion));
  const showCards = keyedList(cards, "question", (question) => questionCard(question, { canAnswer: true }));

  function update(asked, stage) {
    const finale = latestFinale(stage, asked);
    const featured = asked.some(isOpen) ? asked.filter(isOpen) : asked.slice(0, finale ? 0 : 1);
    const rest = asked.filter((question) => !featured.includes(question));
    showCards(featured.map((question) => withTally(question, stage)));
    showFinale(finale);
    showEarlier(rest);
    empty.hidden = asked.length > 0 || finale !== null;
    history.hidden = rest.length === 0;
  }
  return {
    node: h("div.stack.quiz", ending, cards, empty, place.node, history),
    update,
    follow: (signal) => watch("rank", { board: `show:${show}` }, { signal, onResult: place.update }),
  };
}

function earlierQuestion(question) {
  const { tone, title, detail } = outcome(question);
  const right = rightAnswers(question).join(" / ");
  return h(
    "li",
    h("p", { dir: "auto" }, question.text),
    h("small", { dir: "auto" }, right),
    h(`span.verdict.${tone}`, detail ?? title),
  );
}

function wallTab({ show, user }) {
  const [feed, pageSize] = [`wall:${show}`, 30];
  const posts = wall(t("Be the first to say something."), (post) => postActions(post, user));
  const words = { label: t("Your post"), placeholder: t("Say something…"), action: t("Post") };
  const entry = composer("post.publish", { feed }, { ...words, rows: 2 });
  const closed = h("p.note", { hidden: "" }, t("The crew has closed the wall."));
  const problem = h("p.problem", { role: "alert" });
  const more = button("secondary", showMore, t("Show earlier posts"));
  more.hidden = true;
  let [limit, nextSignal] = [pageSize, null];

  function onResult(page) {
    fill(problem);
    posts.node.hidden = false;
    posts.update(page);
    more.hidden = page.next === null || limit >= 10 * pageSize;
  }
  function onRefusal(refusal) {
    posts.node.hidden = more.hidden = true;
    fill(problem, explain(refusal));
  }
  function listen() {
    watch("feed", { feed, limit }, { signal: nextSignal(), onResult, onRefusal });
  }
  function showMore() {
    limit += pageSize;
    listen();
  }
  function follow(signal) {
    [limit, nextSignal] = [pageSize, oneAtATime(signal)];
    listen();
  }
  function update({ wallClosed }) {
    [entry.hidden, closed.hidden] = [wallClosed, !wallClosed];
  }
  return { node: h("div.stack", entry, closed, problem, posts.node, more), update, follow };
}

function boardTab({ show, user }) {
  const [place, ranks, board] = [standing(), leaderboard(user), `show:${show}`];
  function follow(signal) {
    watch("rank", { board }, { signal, onResult: place.update });
    watch("leaderboard", { board, limit: 50 }, { signal, onResult: ranks.update });
  }
  return { node: h("div.stack", place.node, ranks.node), follow };
}

// After a show: how each question went, the standings, and both as CSV.

function resultsPage(signal, show) {
  const board = `show:${show}`;
  const [figures, charts] = [h("dl.statistics"), h("div.stack")];
  const standings = rowList(
    "Nobody has points.",
    ({ user }) => user,
    (entry) => scoreRow(entry, board, show),
  );
  const prizes = rowList("No prize has been won.", ({ prize }) => prize, prizeWording);
  let asked = [];

  const drawCharts = redrawer(charts, (list) =>
    list.length
      ? list.map(({ question, results, groups }) =>
          h(
            "section.card",
            h(
              "header",
              h(
                "div",
                h("p.caption", `Question ${question.number} · ${counted(results?.answers ?? 0, "answer")}`),
                h("h2", { dir: "auto" }, question.text),
              ),
            ),
            barChart(answerBars(question, results, groups)),
          ),
        )
      : card("Questions", null, h("p.nothing", "No question has been asked yet.")),
  );
  const drawFigures = redrawer(figures, (values) =>
    Object.entries(values).map(([label, value]) => statistic(label, figure(value))),
  );
  const queries = () => ({
    show: { query: "show", show },
    questions: { query: "questions", show, limit: 1000 },
    board: { query: "leaderboard", board, limit: 50 },
    prizes: { query: "prizes", show, limit: 200 },
    wall: { query: "feed", feed: `wall:${show}`, limit: 1 },
    ...Object.fromEntries(
      asked.flatMap(({ question, choices }) => [
        [`results ${question}`, { query: "question-results", question }],
        [`groups ${question}`, !choices.length && { query: "answer-groups", question, limit: 6 }],
      ]),
    ),
  });
  pollTogether(queries, { seconds: 30, signal }, (results) => {
    asked = numbered(results.questions).filter(isAsked);
    if (asked.some(({ question }) => !(`results ${question}` in results))) return refreshAll();
    const list = asked.map((it) => ({
      question: it,
      results: results[`results ${it.question}`],
      groups: results[`groups ${it.question}`],
    }));
    drawCharts(list);
    drawFigures({
      Audience: results.show?.admitted ?? 0,
      Questions: asked.length,
      Answers: list.reduce((sum, { results }) => sum + (results?.answers ?? 0), 0),
      Posts: results.wall?.total ?? 0,
    });
    standings.updatePage(results.board);
    prizes.update(results.prizes?.items.filter(({ drawn }) => drawn) ?? []);
  });

  async function saveStandings() {
    const rows = (await askWhole("leaderboard", { board })).map(({ rank, username, points }) => [
      rank,
      username,
      points,
    ]);
    saveCSV("standings.csv", [["rank", "name", "points"], ...rows]);
  }
  async function saveAnswers() {
    const rows = [["number", "question", "name", "answer", "points", "seconds"]];
    for (const { question, number, text, choices, opened } of asked) {
      for (const answer of await askWhole("answers", { question })) {
        const seconds = (Date.parse(answer.at) - Date.parse(opened)) / 1000;
        rows.push([
          number,
          text,
          answer.username,
          answer.text ?? choices[answer.choice],
          answer.points,
          seconds,
        ]);
      }
    }
    saveCSV("answers.csv", rows);
  }
  return page(
    "Results",
    [
      button("secondary", () => attempt(saveStandings), "Standings as CSV"),
      button("secondary", () => attempt(saveAnswers), "Answers as CSV"),
    ],
    figures,
    columns(charts, [card("Prizes", null, prizes.node), card("Standings", null, standings.node)]),
  );
}

function saveCSV(name, rows) {
  // A spreadsheet would run a text that begins like a formula, and the audience wrote these.
  const cell = (value) =>
    typeof value === "string"
      ? `"${value.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`
      : (value ?? "");
  // Excel reads UTF-8 only after a byte-order mark.
  const text = `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
  saveFile(name, new Blob([text], { type: "text/csv" }));
}

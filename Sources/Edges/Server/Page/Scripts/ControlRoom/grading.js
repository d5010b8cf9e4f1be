// How a question was answered, grading typed answers in groups, and fixing a key.

/** The bars for a result of `question-results`, or for typed answers one of `answer-groups`. */
function answerBars({ choices, correct }, results, groups) {
  if (choices.length) {
    return choices.map((label, index) => ({
      label,
      count: results?.counts[index] ?? 0,
      isRight: correct.includes(index),
    }));
  }
  const bars = (groups?.items ?? []).map(({ text, answers, points }) => ({
    label: text,
    count: answers,
    isRight: points > 0,
  }));
  const rest = (results?.answers ?? 0) - bars.reduce((sum, { count }) => sum + count, 0);
  return rest > 0 ? [...bars, { label: "Others", count: rest }] : bars;
}

function gradingDialog({ question, text, points }) {
  const grade = (group, points) => act("answers.grade", { question, text: group.text, points });
  const row = (group) => [
    wording(group.text, counted(group.answers, "answer")),
    pill(
      `${group.graded ? "Graded: " : ""}${counted(group.points, "point")}`,
      group.points ? "good" : "plain",
    ),
    h(
      "div.actions",
      small("Correct", () => grade(group, points), "good"),
      small("Half", () => grade(group, Math.round(points / 2))),
      small("Wrong", () => grade(group, 0), "danger"),
    ),
  ];
  const list = rowList("Nobody has answered.", (group) => group.text, row);
  const note = h(
    "p.nothing",
    "A grade gives fixed points. To reward speed too, add the spelling with Fix the answer key.",
  );
  listDialog("form.wide", text, { query: "answer-groups", question, limit: 200 }, list, note);
}

function keyDialog({ question, text, choices, correct, accepted }) {
  async function save(values, node) {
    const key = choices.length
      ? { correct: new FormData(node).getAll("correct").map(Number) }
      : { accepted: linesOf(values.accepted) };
    const { rescored } = await command("question.rekey", { question, ...key });
    toast(`${counted(rescored, "answer")} scored again.`);
  }
  const boxes = choices.map((choice, index) =>
    checkBox(h("bdi", choice), "correct", correct.includes(index), { value: index }),
  );
  formDialog(
    "Fix the answer key",
    "Score again",
    save,
    h("p", { dir: "auto" }, text),
    choices.length ? boxes : acceptedField(accepted),
  );
}

// Writing, ordering and previewing a show's questions.

const questionKinds = { choice: "Multiple choice", typed: "Typed answer", poll: "Poll" };
const kindOf = ({ choices, poll }) => (poll ? "poll" : choices.length ? "choice" : "typed");

function questionWording(question) {
  const { text, points, seconds, poll } = question;
  const key = rightAnswers(question).join(" / ");
  const kind = questionKinds[kindOf(question)];
  return wording(
    text,
    kind,
    !poll && counted(points, "point"),
    seconds && `${seconds}\u00a0s`,
    key && `Correct: ${key}`,
  );
}

function statePill({ state }) {
  return (
    state !== "unopened" && pill(state === "open" ? "On air" : "Asked", state === "open" ? "live" : "plain")
  );
}

function questionsPage(signal, show) {
  let questions = [];
  function move({ question, number }, step) {
    const before = questions[step < 0 ? number - 2 : number + 1]?.question;
    if (questions[number - 1 + step]?.state === "unopened") act("question.move", { question, before });
  }
  const row = (item) => [
    h("span.number", item.number),
    questionWording(item),
    statePill(item),
    h(
      "div.actions",
      !isAsked(item) && [
        small([icon("arrow"), unseen(`Move question ${item.number} up`)], () => move(item, -1)),
        small([icon("down"), unseen(`Move question ${item.number} down`)], () => move(item, 1)),
      ],
      small("Preview", () => previewDialog(item)),
      small("Edit", () => questionDialog(item, show)),
      removeButton("question", item.question, item.text, isAsked(item) && "Its points are taken back too."),
    ),
  ];
  const list = rowList(
    "No questions yet. Write one, or import a spreadsheet.",
    ({ question }) => question,
    row,
  );
  const queries = { questions: { query: "questions", show, limit: 1000 } };
  follow(queries, signal, (results) => {
    questions = numbered(results.questions);
    list.update(questions);
  });
  return page(
    "Questions",
    [
      button("secondary", () => importDialog(show), "Import"),
      button("primary", () => questionDialog(null, show), "New question"),
    ],
    card("Running order", h("a.small.plain", { href: `#air/${show}` }, "Go on air"), list.node),
  );
}

/** A question as the big screen shows it once it is open. Its key stays out. */
function previewCard({ text, choices, points, poll, number }) {
  const question = { text, choices, points, poll, number, state: "open" };
  const { node, update } = questionCard(question, { canAnswer: false });
  update(question);
  return h("div.preview", node);
}

function previewDialog(question) {
  openDialog(
    "form.wide",
    "Preview",
    previewCard(question),
    h("div.actions", closeButton("secondary", "Close")),
  );
}

function questionDialog(old, show) {
  const text = textArea("Question", "text", old?.text, { required: "", rows: 2, autofocus: "" });
  if (old && old.state !== "unopened") {
    const note = h(
      "p",
      "It has been asked, so only its text can change. To fix its answer key, press Review on the On air page.",
    );
    return formDialog(
      `Edit question ${old.number}`,
      "Save",
      (values) => command("question.update", { question: old.question, ...values }),
      text,
      note,
    );
  }
  const choices = h("div.stack.tight.choice-fields");
  function addChoice(value, isRight) {
    const index = choices.children.length;
    const label = `Choice ${index + 1}`;
    const input = h("input", { name: "choice", value, ...prose, "aria-label": label, placeholder: label });
    const right = checkBox("Correct", "correct", isRight, {
      value: index,
      "aria-label": `${label} is correct`,
    });
    choices.append(h("div.inline", input, right));
    return input;
  }
  for (let index = 0; index < Math.max(4, old?.choices.length ?? 0); index++) {
    addChoice(old?.choices[index], old?.correct.includes(index));
  }
  const parts = {
    choices: h(
      "div.stack.tight",
      choices,
      addButton("Choice", () => addChoice().focus()),
    ),
    accepted: acceptedField(old?.accepted),
    points: field("Points", "points", {
      type: "number",
      min: 0,
      max: 1_000_000,
      value: old?.poll ? 1000 : (old?.points ?? 1000),
    }),
  };
  const limit = { ...optional, type: "number", min: 1, max: 86_400, value: old ? old.seconds : 20 };

  function read(node) {
    const values = new FormData(node);
    const kind = values.get("kind");
    const filled =
      kind === "typed" ? [] : [...values.getAll("choice").entries()].filter(([, it]) => it.trim());
    const isRight = ([index]) => kind === "choice" && values.getAll("correct").includes(`${index}`);
    return {
      kind,
      text: values.get("text").trim(),
      choices: filled.map(([, choice]) => choice.trim()),
      correct: filled.flatMap((entry, place) => (isRight(entry) ? [place] : [])),
      accepted: kind === "typed" ? linesOf(values.get("accepted")) : [],
      points: kind === "poll" ? 0 : Number(values.get("points")),
      seconds: Number(values.get("seconds")) || null,
    };
  }
  function save(_values, node) {
    const { kind, ...question } = read(node);
    const fault =
      (kind !== "typed" && question.choices.length < 2 && "Give at least two choices.") ||
      (kind === "choice" && !question.correct.length && "Mark the correct choice, or make it a poll.");
    if (fault) throw new Refusal({ code: "invalid", message: fault });
    if (!old) return command("question.add", { show, ...withoutEmptyFields(question) });
    const choices = question.choices.length ? question.choices : null;
    return command("question.update", { question: old.question, ...question, choices });
  }
  const preview = h("div");
  const fields = h(
    "div.stack",
    labelled("Question type", selection("kind", questionKinds, old && kindOf(old))),
    text,
    parts.choices,
    parts.accepted,
    h("div.pair", parts.points, field("Time limit", "seconds", limit, "Seconds, or empty")),
  );
  const title = old ? `Edit question ${old.number}` : "New question";
  const dialog = formDialog(title, "Save", save, h("div.editor", fields, preview));
  function draw() {
    const { kind, ...question } = read(dialog.querySelector("form"));
    [parts.choices.hidden, parts.accepted.hidden, parts.points.hidden] = [
      kind === "typed",
      kind !== "typed",
      kind === "poll",
    ];
    choices.classList.toggle("keyless", kind === "poll");
    const shown = kind === "typed" || question.choices.length ? question.choices : ["…", "…"];
    const text = question.text || "Your question";
    fill(
      preview,
      previewCard({ ...question, text, choices: shown, poll: kind === "poll", number: old?.number }),
    );
  }
  dialog.classList.add("wide");
  dialog.addEventListener("input", draw);
  draw();
}

function acceptedField(accepted = []) {
  const hint = "One on each line. Case, accents and spaces do not count. Leave it empty to grade by hand.";
  return textArea("Correct answers", "accepted", accepted.join("\n"), {}, hint);
}

const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

function withoutEmptyFields(fields) {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== null && value.length !== 0),
  );
}

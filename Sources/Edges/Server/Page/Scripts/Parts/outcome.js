// Reading the `questions` query: which were asked, and how one went for the user.

/**
 * The questions in the order in which they were asked, and then the rest in running order. Each gets the
 * `number` that every page shows for it. Only staff are sent questions that have not been asked.
 */
function numbered(result) {
  const items = result?.items ?? [];
  const asked = items.filter(isAsked).sort((a, b) => Date.parse(a.opened) - Date.parse(b.opened));
  const waiting = items.filter((question) => !isAsked(question));
  return [...asked, ...waiting].map((question, index) => ({ ...question, number: index + 1 }));
}

/** The questions that have been asked, the latest first. */
const askedQuestions = (result) => numbered(result).filter(isAsked).reverse();

const isAsked = (question) => question.state !== "unopened";
const isOpen = (question) => question.state === "open";

/** The right answers of a closed question. A poll has none, nor has one that staff grade. */
function rightAnswers({ choices, correct, accepted }) {
  return choices.length ? correct.map((index) => choices[index]) : accepted;
}

/** `{tone, title, detail}` for a closed question. A grade may give points whatever the key says. */
function outcome(question) {
  const { answer, choices, correct } = question;
  if (!answer) return { tone: "plain", title: t("You did not answer") };
  const detail = answer.points ? (answer.points > 0 ? "+" : "") + counted(answer.points, "point") : null;
  if (correct.includes(answer.choice)) return { tone: "right", title: t("That’s right!"), detail };
  if (answer.points > 0) return { tone: "right", title: t("That scores!"), detail };
  // Only its points tell whether a text was right, so without any at stake there is no verdict.
  const isJudged = rightAnswers(question).length > 0 && (choices.length > 0 || question.points > 0);
  if (isJudged) return { tone: "wrong", title: t("Not this time"), detail };
  return {
    tone: "plain",
    title: choices.length ? t("Thanks for voting") : t("Thanks for answering"),
    detail,
  };
}

/** Gives the question that the stage is counting its tally. */
function withTally(question, stage) {
  return stage?.tally?.question === question.question ? { ...question, live: stage.tally } : question;
}

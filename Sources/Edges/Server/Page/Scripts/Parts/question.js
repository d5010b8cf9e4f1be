// One question, from its opening to its results.

/**
 * With `canAnswer` for a phone, and without for the big screen. `onDraw` follows each change. An open
 * question may have the stage's tally as `live`.
 */
function questionCard(question, { canAnswer, onDraw }) {
  let sending = null; // The answer on its way, or accepted but not yet in the stream.
  let isAccepted = false;
  let isTimeUp = false;
  let tally = null; // `answers` and `counts`, after the close.
  let isCounting = false;

  const [caption, text] = [h("p.caption"), h("h2", { dir: "auto", tabindex: -1 })];
  const [status, problem] = [h("p.status", { role: "status" }), h("p.problem", { role: "alert" })];
  const answers = (question.choices.length ? choiceList : textAnswer)(question, canAnswer ? respond : null);
  const timer = isOpen(question) && question.deadline ? countdown(question, onSecond) : null;
  const node = h(
    "article.question",
    h("header", h("div", caption, text), timer),
    answers.node,
    canAnswer && [status, problem],
  );

  const ownAnswer = () => question.answer ?? sending;
  const isLocked = () => !isOpen(question) || isTimeUp || Boolean(ownAnswer());

  function onSecond(left) {
    if (left === 10 && !isLocked()) announce(t("10 seconds left"));
    if (isTimeUp === (left === 0)) return;
    isTimeUp = left === 0;
    draw();
  }

  async function respond(answer) {
    if (isLocked()) return;
    sending = answer;
    fill(problem);
    draw();
    try {
      await send("quiz.answer", { question: question.question, ...answer });
      isAccepted = true;
    } catch (error) {
      sending = null;
      fill(problem, explain(error)).scrollIntoView({ block: "nearest" });
    }
    draw();
  }

  async function count() {
    isCounting = true;
    try {
      tally = await ask("question-results", { question: question.question });
      draw();
    } catch (error) {
      // The card is whole without the counts.
      if (error.isPassing) setTimeout(() => node.isConnected && count(), backoff(5));
    }
  }

  function progress() {
    if (!isOpen(question)) {
      return canAnswer ? outcome(question) : { title: tally ? counted(tally.answers, "answer") : "" };
    }
    if (!canAnswer && question.live && !isTimeUp) return { title: counted(question.live.answers, "answer") };
    if (question.answer || isAccepted)
      return { title: t("Your answer is in"), detail: question.poll ? null : t("Wait for the result") };
    if (sending) return { title: t("Sending…") };
    return { title: isTimeUp ? t("Time’s up") : "" };
  }

  function draw() {
    const { number, points, correct, accepted } = question;
    const results = isOpen(question) ? null : { correct, accepted };
    // A voter sees a poll's bars only after their own vote.
    const live = (!canAnswer || question.answer) && question.live?.counts ? question.live : null;
    const { tone = "plain", title, detail } = progress();
    const stake = results ? t("Results") : question.poll ? t("Poll") : points > 0 && counted(points, "point");
    const captions = [
      number ? t("Question {number}", { number }) : t("Question"),
      stake,
      !canAnswer && title,
    ];
    setText(caption, captions.filter(Boolean).join(" · "));
    setText(text, question.text);
    node.classList.toggle("wordy", question.text.length + question.choices.join("").length > 180);
    node.classList.toggle("counted", Boolean(results ?? live));
    answers.update({ answer: ownAnswer(), isLocked: isLocked(), results, tally: (results && tally) ?? live });
    status.className = `status ${tone}`;
    if (status.textContent !== title + (detail ? ` ${detail}` : "")) {
      fill(status, title !== "" && h("strong", title), detail && [" ", h("span", detail)]);
    }
    onDraw?.();
  }

  function update(latest) {
    // An answer that seemed lost may have been committed after all.
    if (latest.answer && !question.answer) fill(problem);
    question = latest;
    if (!isOpen(question)) {
      timer?.remove();
      if (!isCounting) count();
    }
    draw();
  }
  return { node, update };
}

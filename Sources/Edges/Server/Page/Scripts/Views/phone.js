// A show on a phone: its header, the tab in front, and the calls to an open question and an announcement.

function phoneView(seat, signal) {
  const unread = h("span.unread");
  const tabs = [
    { label: t("Quiz"), iconName: "bolt", ...quizTab(seat) },
    { label: t("Wall"), iconName: "bubble", ...wallTab(seat) },
    { label: t("Board"), iconName: "podium", ...boardTab(seat) },
    { label: t("Show"), iconName: "star", ...aboutTab(seat) },
    { label: t("Inbox"), iconName: "bell", ...inboxTab((count) => fill(unread, count > 0 && figure(count))) },
  ];
  const [quiz, posts, , about, inbox] = tabs;
  const [title, note] = [h("h1", { tabindex: -1, dir: "auto" }, "Tallybook"), h("p.note")];
  const [wins, banner] = [h("div.wins", { role: "status" }), h("div", { role: "status" })];
  const call = button(
    "call",
    answerNow,
    icon("bolt"),
    h("span", t("A question is open")),
    h("strong", t("Answer")),
  );
  const showWins = redrawer(wins, (list) => list.map(winCard));
  const showAnnouncement = redrawer(
    banner,
    (announcement) => announcement && announcementBanner(announcement),
  );
  const nextSignal = oneAtATime(signal);
  let [front, asked, unanswered, stage, news] = [quiz, null, [], null, null];

  function select(tab) {
    front = tab;
    for (const other of tabs) {
      other.node.hidden = other !== tab;
      other.button.setAttribute("aria-current", other === tab);
    }
    call.hidden = tab === quiz || !unanswered.length;
    scrollTo(0, 0);
    tab.follow(nextSignal());
  }

  // The page never turns to the quiz by itself: a tap meant for the wall would become a final answer.
  function answerNow() {
    select(quiz);
    (quiz.node.querySelector("form:not([hidden]) input") ?? quiz.node.querySelector("h2")).focus();
  }

  function onQuestions(page) {
    asked = askedQuestions(page);
    const known = unanswered.map(({ question }) => question);
    unanswered = asked.filter((question) => isOpen(question) && !question.answer);
    quiz.update(asked, stage);
    call.hidden = front === quiz || !unanswered.length;
    call.parentNode.classList.toggle("asking", unanswered.length > 0);
    const fresh = unanswered.find(({ question }) => !known.includes(question));
    if (!fresh) return;
    announce(`${t("Question {number}", fresh)}: ${fresh.text}`);
    if (front === quiz) scrollTo(0, 0);
  }

  function onStage(result) {
    stage = result;
    setText(title, stage.title);
    if (asked) quiz.update(asked, stage);
    posts.update(stage);
    const own = ownWins(stage, seat.user);
    showWins(own);
    const isPutAway = stage.announcement?.announcement === browserMemory.get("announcement");
    showAnnouncement(isPutAway ? undefined : stage.announcement);
    const latest = JSON.stringify([stage.announcement, own]);
    if (latest !== news && front !== inbox) inbox.check();
    news = latest;
  }

  function announcementBanner({ announcement, text }) {
    function putAway() {
      browserMemory.set("announcement", announcement);
      showAnnouncement(undefined);
    }
    const close = button("quiet", putAway, icon("cross"), unseen(t("Close")));
    return h("div.announcement", icon("megaphone"), h("p", { dir: "auto" }, text), close);
  }

  function onShow(show) {
    document.title = show.title;
    setText(title, show.title);
    setText(note, admissionNote(show));
    about.update(show);
  }

  for (const tab of tabs) tab.button = button("tab", () => select(tab), icon(tab.iconName), tab.label);
  inbox.button.append(unread);
  select(quiz);
  const { show } = seat;
  const leave = () => enterShow(null);
  poll("show", { show }, { seconds: 60, signal, onResult: onShow, onRefusal: leave });
  watch("questions", { show, limit: 1000 }, { signal, onResult: onQuestions, onRefusal: leave });
  // The stage is refused as soon as staff take the user out of the show, which the note then says.
  const recheck = () => ask("show", { show }).then(onShow, () => {});
  watch("stage", { show }, { signal, onResult: onStage, onRefusal: recheck });
  const buttons = tabs.map((tab) => tab.button);
  const contents = tabs.map((tab) => tab.node);
  return h(
    "div.phone",
    h("header", logo(), title, accountMenu(seat.user)),
    h("nav", { "aria-label": t("Sections") }, banner, call, h("div.tabs", buttons)),
    h("main", note, wins, contents),
  );
}

function admissionNote({ attendee, cancelled, starts, ends }) {
  if (attendee) return "";
  if (cancelled) return t("This show has been cancelled.");
  if (serverClock.now() < Date.parse(starts))
    return t("The show starts on {time}. You can play on the day.", { time: dayAndTime(starts) });
  if (serverClock.now() > Date.parse(ends)) return t("This show is over. Thanks for playing!");
  return t("You are not in this show’s audience, so you cannot play.");
}

// The studio's big screen: the wall and the board, and on the stage the lobby, a question or the finale.

/** How long results and announcements stay up, unless something else takes their place. */
const resultsTime = 45_000;

function screenView({ show, code, title: givenTitle }, signal) {
  const [title, banner] = [h("h1", { tabindex: -1, dir: "auto" }), h("div", { role: "status" })];
  const [posts, ranks] = [wall(t("Post from your phone, and see it up here.")), leaderboard()];
  const address = pageAddress().replace(/^\w+:\/\/|\/$/g, "");
  const stage = screenStage(code && lobby(address, code), signal);
  const invitation = h(
    "p.invitation",
    h("small", t("Play at")),
    h("strong", address),
    code && [h("small", t("with code")), h("strong.code", code)],
  );
  const scan = code && h("div.scan", qrCode(joinLink(code)), h("strong", t("Scan to play")));
  const showAnnouncement = redrawer(
    banner,
    (text) => text && h("div.announcement", icon("megaphone"), h("p", { dir: "auto" }, text)),
  );
  let bannerTimer;

  function entitle(text) {
    document.title = givenTitle ?? text;
    setText(title, givenTitle ?? text);
    title.classList.toggle("long", title.textContent.length > 24);
  }
  function onStage(result) {
    entitle(result.title);
    for (const node of [invitation, scan]) if (node) node.hidden = result.locked;
    const left = Date.parse(result.announcement?.at) + resultsTime - serverClock.now();
    showAnnouncement(left > 0 ? result.announcement.text : null);
    clearTimeout(bannerTimer);
    if (left > 0) bannerTimer = setTimeout(showAnnouncement, left, null);
    posts.node.classList.toggle("closed", result.wallClosed);
    stage.update({ stage: result });
  }
  function onPosts(page) {
    posts.update(page);
    stage.update({ posts: page.total });
  }
  entitle(t("Live"));
  const onRefusal = () => present(closedScreenView);
  // A token made without `results` is refused the stage, the sponsors and the closed questions.
  function watchOpenOnes() {
    const onResult = (page) =>
      stage.update({ asked: askedQuestions(page).map((it) => ({ ...it, number: null })) });
    watch("questions", { show, open: true, limit: 1000 }, { signal, onResult, onRefusal });
  }
  const onQuestions = (page) => stage.update({ asked: askedQuestions(page) });
  watch("questions", { show, limit: 1000 }, { signal, onResult: onQuestions, onRefusal: watchOpenOnes });
  watch("stage", { show }, { signal, onResult: onStage });
  // A busy wall could not be read if it moved with every post.
  const calmly = (draw) => ({ signal, onRefusal, onResult: throttled(2000, signal, draw) });
  watch("feed", { feed: `wall:${show}`, limit: 12 }, calmly(onPosts));
  watch("leaderboard", { board: `show:${show}`, limit: 10 }, calmly(ranks.update));
  keepAwake(signal);

  return h(
    "div.screen",
    h("header", logo(), title, invitation),
    h("main", banner, stage.node, h("section.feed", h("h2", icon("bubble"), t("The wall")), posts.node)),
    h("aside", h("h2", icon("podium"), t("Leaderboard")), ranks.node, scan, sponsorBanner(show, signal)),
  );
}

/** What stands on the stage while the audience comes in. */
function lobby(address, code) {
  const count = h("p.count");
  const node = h(
    "article.lobby",
    qrCode(joinLink(code)),
    h(
      "div",
      h("h2", t("Scan to play")),
      h("p", t("or go to {address}", { address: h("strong", address) })),
      h("p", t("with code"), " ", h("strong.code", code)),
      count,
    ),
  );
  const update = (audience) =>
    setText(count, audience ? t("{count} in the game", { count: figure(audience) }) : "");
  return { node, update };
}

/**
 * Holds the lobby, then each open question and its results for a while, and at last the podium and the draws.
 */
function screenStage(lobby, signal) {
  const [node, cards, ending] = [h("section.stage"), h("div"), h("div")];
  const onDraw = () => shrinkToFit(node);
  const showCards = keyedList(cards, "question", (question) =>
    questionCard(question, { canAnswer: false, onDraw }),
  );
  const showFinale = redrawer(ending, (finale) => finale && finaleCard(finale));
  const known = { asked: null, stage: null, posts: 0 };
  let [staged, timer] = [null, null];

  function choose(asked) {
    // A screen that has just been loaded tells from the deadline whether the latest results are still news.
    const isNews = !known.asked && serverClock.now() < Date.parse(asked[0]?.deadline) + resultsTime;
    const next = asked.find(isOpen) ?? asked.find(({ question }) => isNews || question === staged?.question);
    if (next?.question !== staged?.question || next?.state !== staged?.state) {
      clearTimeout(timer);
      if (next && !isOpen(next)) timer = setTimeout(clear, resultsTime);
    }
    staged = next;
  }
  function clear() {
    staged = null;
    draw();
  }
  function draw() {
    const { asked, stage, posts } = known;
    if (!asked) return;
    const finale = latestFinale(stage, asked);
    // Once there are enough posts to fill the wall, it takes the lobby's place.
    const isWaiting = lobby && stage && !stage.locked && asked.length === 0 && posts < 8;
    const content = finale ? ending : staged ? cards : isWaiting ? lobby.node : null;
    if (node.firstChild !== content) fill(node, content);
    showCards(staged && !finale ? [withTally(staged, stage)] : []);
    showFinale(finale);
    lobby?.update(stage?.audience);
    onDraw();
  }
  function update(news) {
    if (news.asked) choose(news.asked);
    Object.assign(known, news);
    draw();
  }
  window.addEventListener("resize", onDraw, { signal });
  // A picture takes its room only once it has loaded.
  node.addEventListener("load", onDraw, { capture: true });
  return { node, update };
}

/** Nobody scrolls a big screen, so a long question gets smaller type. */
function shrinkToFit(node) {
  for (let percent = 100; percent >= 25; percent -= 5) {
    node.style.setProperty("--scale", percent / 100);
    if (node.scrollHeight <= node.clientHeight) break;
  }
}

/** Browsers grant this over HTTPS and on localhost only, and take it back when the tab is hidden. */
function keepAwake(signal) {
  const request = () => navigator.wakeLock?.request("screen").catch(() => {});
  document.addEventListener("visibilitychange", request, { signal });
  request();
}

function closedScreenView() {
  const node = doorway(
    t("This screen is off the air"),
    t("Its link is incomplete, has expired or was withdrawn. Open a new one."),
  );
  node.classList.add("off-air");
  return node;
}

// The tabs beside the game: what there is to know of the show, and the user's inbox.

/** A section that is there only while its list has items. */
function listSection(title, row) {
  const node = h("section.listing");
  const draw = redrawer(node, (items) => items.length > 0 && [h("h2", title), h("ol", items.map(row))]);
  return { node, update: ({ items }) => draw(items) };
}

function listRow(picture, title, detail, text) {
  const words = [h("strong", title), detail && h("small", detail), text && h("p", text)];
  return h("li", picture, h("div", { dir: "auto" }, words));
}

function aboutTab({ show, user }) {
  const summary = h("section.summary");
  const kinds = {
    presenter: t("Presenter"),
    guest: t("Guest"),
    collaborator: t("Collaborator"),
    staff: t("Crew"),
  };
  const crew = listSection(t("The crew"), ({ crew, name, kind, job, summary, photo }) =>
    listRow(photo ? staffPicture(photo, "") : avatar(crew, name), name, job ?? kinds[kind], summary),
  );
  const prizes = listSection(t("Prizes"), ({ title, summary, image, place, username }) => {
    const way = place ? t("For {place} place", { place: placeOrdinal(place) }) : t("The raffle");
    const picture = image ? staffPicture(image, "") : h("span.symbol", icon(place ? "trophy" : "gift"));
    return listRow(picture, title, username ? t("Won by {username}", { username }) : way, summary);
  });
  const agenda = listSection(t("Coming up"), ({ title, starts, venue, summary }) =>
    listRow(h("span.symbol", icon("calendar")), title, [dayAndTime(starts), venue && ` · ${venue}`], summary),
  );
  const posts = wall(t("The crew has posted no news."), (post) => postActions(post, user));

  function follow(signal) {
    const keep = (query, fields, onResult) => watch(query, fields, { signal, onResult });
    const news = { own: [], general: [] };
    const merge = (source) => (page) => {
      news[source] = page.items;
      posts.update({
        items: [...news.own, ...news.general].sort((a, b) => Date.parse(b.at) - Date.parse(a.at)),
      });
    };
    keep("feed", { feed: `news:${show}` }, merge("own"));
    keep("crew", { show, limit: 100 }, crew.update);
    keep("prizes", { show, limit: 100 }, prizes.update);
    if (browserMemory.get("login")?.guestOf) return;
    keep("feed", { feed: "news", limit: 10 }, merge("general"));
    const from = new Date(serverClock.now()).toISOString();
    poll("agenda", { from }, { seconds: 120, signal, onResult: agenda.update });
  }
  const update = redrawer(summary, ({ title, starts, venue, summary }) => [
    h("p.caption", dayAndTime(starts), venue && [" · ", h("bdi", venue)]),
    h("h2", { dir: "auto" }, title),
    summary && h("p", { dir: "auto" }, summary),
  ]);
  const news = h("section.listing", h("h2", t("News")), posts.node);
  return { node: h("div.stack.about", summary, crew.node, prizes.node, news, agenda.node), update, follow };
}

/** `onUnread` hears how many notices are new. `check` asks for that while the tab is not in front. */
function inboxTab(onUnread) {
  const iconNames = { trophy: "trophy", prize: "gift", announcement: "megaphone", comment: "bubble" };
  const notices = listSection(t("Inbox"), ({ kind, text, at }) =>
    listRow(h("span.symbol", icon(iconNames[kind] ?? "bell")), text, dayAndTime(at)),
  );
  const empty = emptyState(
    "bell",
    t("Nothing here yet"),
    t("Announcements, replies and prizes arrive here."),
  );
  function onResult(page) {
    notices.update(page);
    empty.hidden = page.items.length > 0;
    onUnread(0);
    if (page.unread) send("notifications.read", { through: page.items[0].position }).catch(() => {});
  }
  return {
    node: h("div.stack.inbox", notices.node, empty),
    follow: (signal) => watch("notifications", { limit: 50 }, { signal, onResult }),
    check: () =>
      ask("notifications", { limit: 1 }).then(
        ({ unread }) => onUnread(unread),
        () => {},
      ),
  };
}

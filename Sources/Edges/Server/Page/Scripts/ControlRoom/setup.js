// Before a show: its details and rules, the join code, the screens, and its crew, sponsors, prizes and news.

const crewKinds = { presenter: "Presenter", guest: "Guest", collaborator: "Collaborator", staff: "Staff" };

function preparePage(signal, show) {
  let known = null;
  const times = new Intl.DateTimeFormat(locale(), { dateStyle: "medium", timeStyle: "short" });
  const [details, door] = [h("div"), h("div.door")];
  const drawDetails = redrawer(details, ({ title, starts, ends, venue, summary }) => [
    wording(title, times.formatRange(new Date(starts), new Date(ends)), venue),
    summary && h("p.summary", { dir: "auto" }, summary),
  ]);
  const drawDoor = redrawer(door, (code) =>
    code
      ? [qrCode(joinLink(code)), h("div.stack", h("p.code", code), copyField("Join link", joinLink(code)))]
      : h("p.nothing", "Without a code, only those whom staff admit can take part."),
  );
  const rules = [
    ruleSwitch(show, "Posts wait for approval", "moderated"),
    ruleSwitch(show, "Guests may join without an account", "guests"),
  ];
  const screens = rowList("Make a link, and open it on the big screen.", ({ display }) => display, screenRow);
  const crew = rowList(
    "The crew appears on the audience’s phones.",
    ({ crew }) => crew,
    (member) => crewRow(member, show),
  );
  const sponsors = rowList("Sponsors take turns on the big screen.", ({ sponsor }) => sponsor, sponsorRow);
  const prizes = rowList("A prize goes to a place, or into the raffle.", ({ prize }) => prize, prizeRow);
  const news = rowList("News appears on the audience’s phones.", ({ post }) => post, newsRow);

  const lists = ["displays", "crew", "sponsors", "prizes"].map((query) => [
    query,
    { query, show, limit: 200 },
  ]);
  const queries = { ...Object.fromEntries(lists), show: { query: "show", show } };
  queries.news = { query: "feed", feed: `news:${show}` };
  follow(queries, signal, (results) => {
    if (!(known = results.show)) return;
    drawDetails(known);
    drawDoor(known.code);
    for (const rule of rules) rule.update(known);
    screens.updatePage(results.displays);
    crew.updatePage(results.crew);
    sponsors.updatePage(results.sponsors);
    prizes.updatePage(results.prizes);
    news.updatePage(results.news);
  });

  function cancel() {
    confirmDialog(
      "Cancel the show?",
      "Nobody can join or play any more. This cannot be undone.",
      "Cancel the show",
      async () => {
        await send("show.cancel", { show });
        location.hash = "shows";
      },
    );
  }
  const editing = [
    small("Edit", () => known && showDialog(known)),
    small("Cancel the show", cancel, "danger"),
  ];
  return page(
    "Prepare",
    h("a.primary", { href: `#questions/${show}` }, "Write the questions"),
    columns(
      [
        card(
          "The show",
          editing,
          details,
          rules.map((rule) => rule.node),
        ),
        card(
          "Join code",
          small("New code", () => codeDialog(show)),
          door,
        ),
        card(
          "Big screen",
          addButton("Screen link", () => attempt(() => screenDialog(show, known?.code))),
          screens.node,
        ),
      ],
      [
        card(
          "Prizes",
          addButton("Prize", () => prizeDialog(null, show)),
          prizes.node,
        ),
        card(
          "Crew",
          addButton("Crew member", () => attempt(() => castDialog(show))),
          crew.node,
        ),
        card(
          "Sponsors",
          addButton("Sponsor", () => sponsorDialog(null, show)),
          sponsors.node,
        ),
        card(
          "News",
          addButton("News", () => newsDialog(show)),
          news.node,
        ),
      ],
    ),
  );
}

const thumbnail = (url, fallback) => (url ? staffPicture(url, "") : h("span.symbol", icon(fallback)));

function codeDialog(show) {
  const hint =
    "Leave it empty for a random code. The old code stops working, and screens need a new link.";
  const save = (values) => command("show.set-code", { show, ...changes(values, null) });
  formDialog(
    "New join code",
    "Set the code",
    save,
    field("Code", "code", { ...optional, minlength: 4 }, hint),
  );
}

/** A display's token is given once, so its link can be shown only now. */
async function screenDialog(show, code) {
  const { token } = await command("display.add", {
    show,
    results: true,
    title: `Made ${dayAndTime(serverClock.now())}`,
  });
  if (!token) throw Refusal.unreachable();
  const link = `${pageAddress()}#${new URLSearchParams({ display: token, show, ...(code && { join: code }) })}`;
  openDialog(
    "form",
    "The screen’s link",
    h("p", "Open it on the computer behind the big screen, and go full-screen. It is shown only this once."),
    copyField("Link", link),
    h(
      "div.actions",
      closeButton("secondary", "Done"),
      h("a.primary", { href: link, target: "_blank" }, "Open the screen"),
    ),
  );
}

function screenRow({ display, title, expires }) {
  const withdraw = () =>
    confirmDialog("Withdraw this link?", "A screen that uses it goes off the air.", "Withdraw", () =>
      command("display.remove", { display }),
    );
  return [
    wording(title ?? "A screen", `Works until ${dayAndTime(expires)}`),
    small("Withdraw", withdraw, "danger"),
  ];
}

function removeButton(noun, id, name, warning = null) {
  const action = () => command(`${noun}.remove`, { [noun]: id });
  const remove = () => confirmDialog(`Remove this ${noun}?`, [name, warning], "Remove", action);
  return small("Remove", remove, "danger");
}

function crewRow(member, show) {
  const { crew, name, kind, job, photo } = member;
  return [
    thumbnail(photo, "people"),
    wording(name, crewKinds[kind], job),
    small("Edit", () => crewDialog(member, show)),
    small("Remove", () => act("show.uncast", { show, crew }), "danger"),
  ];
}

/** Offers the crew of other shows first, if there is any. */
async function castDialog(show) {
  const [everyone, cast] = await Promise.all([askWhole("crew", {}), askWhole("crew", { show })]);
  const spare = everyone.filter((member) => !cast.some(({ crew }) => crew === member.crew));
  if (!spare.length) return crewDialog(null, show);
  const options = { "": "Someone new…", ...Object.fromEntries(spare.map(({ crew, name }) => [crew, name])) };
  const choose = ({ crew }) =>
    crew ? command("show.cast", { show, crew }) : setTimeout(crewDialog, 0, null, show);
  formDialog("Add to the crew", "Continue", choose, labelled("Who", selection("crew", options, "")));
}

function crewDialog(old, show) {
  async function save(values) {
    if (old) return command("crew.update", { crew: old.crew, ...changes(values, old) });
    const { crew } = await send("crew.add", changes(values, null));
    await command("show.cast", { show, crew });
  }
  formDialog(
    old ? "Edit the crew member" : "New crew member",
    "Save",
    save,
    field("Name", "name", { ...prose, value: old?.name }),
    h(
      "div.pair",
      labelled("Role", selection("kind", crewKinds, old?.kind)),
      field("Job", "job", { ...prose, ...optional, value: old?.job }),
    ),
    textArea("About them", "summary", old?.summary),
    pictureField("Photo", "photo", old?.photo),
  );
}

function sponsorRow(details) {
  const { sponsor, name, banner, show } = details;
  return [
    thumbnail(banner, "star"),
    wording(name, !show && "For every show"),
    small("Edit", () => sponsorDialog(details)),
    removeButton("sponsor", sponsor, name),
  ];
}

function sponsorDialog(old, show) {
  const save = (values) =>
    old
      ? command("sponsor.update", { sponsor: old.sponsor, ...changes(values, old) })
      : command("sponsor.add", { show, ...changes(values, null) });
  const name = field("Name", "name", { ...prose, value: old?.name });
  const title = old ? "Edit the sponsor" : "New sponsor";
  formDialog(title, "Save", save, name, pictureField("Banner", "banner", old?.banner));
}

function prizeWording({ title, place, show, drawn, username }) {
  const way = place ? `For ${ordinal(place)} place` : show ? "For the raffle" : "For any show’s raffle";
  return wording(title, way, drawn && `Won by ${username ?? "someone who has been erased"}`);
}

function prizeRow(details) {
  const { prize, title, image, place, drawn, show } = details;
  return [
    thumbnail(image, place ? "trophy" : "gift"),
    prizeWording(details),
    small("Edit", () => prizeDialog(details, show)),
    !drawn && removeButton("prize", prize, title),
  ];
}

function prizeDialog(old, show) {
  function save(values) {
    const fields = changes({ ...values, place: values.place && Number(values.place) }, old);
    return old
      ? command("prize.update", { prize: old.prize, ...fields })
      : command("prize.add", { show, ...fields });
  }
  const place = { ...optional, type: "number", min: 1, max: 1000, value: old?.place };
  formDialog(
    old ? "Edit the prize" : "New prize",
    "Save",
    save,
    field("Title", "title", { ...prose, value: old?.title }),
    show && field("Place that wins it", "place", place, "1 for the winner. Leave it empty for the raffle."),
    textArea("Description", "summary", old?.summary),
    pictureField("Picture", "image", old?.image),
  );
}

function newsRow({ post, title, text, at }) {
  const remove = () =>
    confirmDialog("Remove this news?", text, "Remove", () => command("post.delete", { post }));
  return [wording(title ?? text, dayAndTime(at)), small("Remove", remove, "danger")];
}

function newsDialog(show) {
  formDialog(
    "News",
    "Publish",
    (values) => command("post.publish", { feed: `news:${show}`, ...changes(values, null) }),
    field("Title", "title", { ...prose, ...optional }),
    textArea("Text", "text", null, { required: "" }),
    pictureField("Picture", "image"),
  );
}

// Finding a user, and what staff can do about one.

const roles = { member: "Member", organizer: "Organizer", admin: "Admin" };

function peoplePage(signal, show) {
  const manage = (user) => small("Manage", () => attempt(() => personDialog(user, show)));
  const person = (item, detail, action) => [portrait(item), wording(item.username, detail), action];
  const found = rowList(
    "Nobody was found.",
    ({ user }) => user,
    (item) =>
      person(item, item.emailVerified === false && "Has not verified this address", manage(item.user)),
  );
  const sanctioned = (nothing, name, label) =>
    rowList(
      nothing,
      ({ user }) => user,
      (item) =>
        person(
          item,
          item.until ? `Until ${dayAndTime(item.until)}` : "For good",
          small(label, () => act(name, { user: item.user })),
        ),
    );
  const [bans, mutes] = [
    sanctioned("Nobody is banned.", "user.unban", "Lift the ban"),
    sanctioned("Nobody is muted.", "user.unmute", "Unmute"),
  ];
  let wanted = {};

  async function search({ search }) {
    const fields = search.includes("@") ? { email: search.trim() } : { search: search.trim() };
    // In a batch, so that no proxy's log holds the address.
    await withRecentLogin(async () =>
      resultOf((await runBatch([{ query: "users", ...fields, limit: 1 }]))[0]),
    );
    wanted = fields;
    await refreshAll();
  }
  const queries = () => ({
    users: { query: "users", ...wanted, limit: 30 },
    bans: { query: "bans", limit: 100 },
    mutes: { query: "mutes", limit: 100 },
  });
  pollTogether(queries, { seconds: 30, signal }, (results) => {
    if (results.users) found.updatePage(results.users);
    bans.updatePage(results.bans);
    mutes.updatePage(results.mutes);
  });
  const label = staff.role === "admin" ? "Name or email address" : "Name";
  const input = h("input", {
    name: "search",
    type: "search",
    "aria-label": label,
    placeholder: label,
    autocomplete: "off",
  });
  return page(
    "People",
    null,
    columns(
      card("Find someone", null, form("inline", search, input, h("button.secondary", "Find")), found.node),
      [card("Banned", null, bans.node), card("Muted", null, mutes.node)],
    ),
  );
}

/** What the viewer may do about a user. With a `show`, also what concerns that show. */
async function personDialog(user, show) {
  const profile = await ask("profile", { user });
  const { username, role, guest, trophies } = profile;
  const isAdmin = staff.role === "admin";
  const later = (hours) => new Date(serverClock.now() + hours * 3_600_000).toISOString();
  const sending = (name, fields, success) => () => act(name, { user, ...fields }, success);

  function rename() {
    const name = field("Name", "username", {
      value: username,
      minlength: 3,
      maxlength: 32,
      autocomplete: "off",
    });
    formDialog(
      `Rename ${username}`,
      "Rename",
      (values) => command("user.set-name", { user, ...values }),
      name,
    );
  }
  function changeRole() {
    const hint = "An organizer runs shows and moderates. An admin also manages accounts.";
    const choice = labelled("Role", selection("role", roles, role), hint);
    formDialog(
      `The role of ${username}`,
      "Save",
      (values) => command("user.set-role", { user, ...values }),
      choice,
    );
  }
  function ban() {
    const lengths = selection("hours", { 24: "A day", 168: "A week", 720: "30 days", "": "For good" }, "24");
    const save = ({ hours }) => command("user.ban", { user, ...(hours && { until: later(hours) }) });
    const hint = guest
      ? "A guest’s login ends, and they cannot return."
      : "They are logged out, and leave the boards and screens.";
    formDialog(
      `Ban ${username}`,
      h("button.primary.danger", "Ban"),
      save,
      labelled("How long", lengths, hint),
    );
  }
  function award() {
    const save = ({ points, reason }) =>
      command("points.award", { board: `show:${show}`, user, points: Number(points), reason });
    const points = field("Points", "points", { type: "number" }, "Below zero takes points away.");
    formDialog(`Points for ${username}`, "Award", save, points, field("Reason", "reason", prose));
  }
  function erase() {
    const consequence = "Their name, address, posts and points are erased for good. This cannot be undone.";
    confirmDialog(`Erase ${username}?`, consequence, "Erase for good", () => command("user.erase", { user }));
  }
  const choices = [
    show && ["Award points", award],
    show && ["Explain their score", () => attempt(() => scoreDialog(`show:${show}`, user, username))],
    show && ["Admit to this show", sending("show.admit", { show }, `${username} is in this show.`)],
    ["Mute for an hour", sending("user.mute", { until: later(1) }, `${username} is muted.`)],
    (guest || isAdmin) && ["Rename", rename],
    isAdmin && !guest && ["Change the role", changeRole],
    isAdmin &&
      !guest && ["Send them their data", sending("export.send", {}, "Their export is on its way to them.")],
    show && [
      "Remove from the show",
      sending("show.dismiss", { show }, `${username} is out of this show.`),
      "danger",
    ],
    ["Ban", ban, "danger"],
    isAdmin && ["Erase", erase, "danger"],
  ];
  function choice([label, action, tone]) {
    function choose() {
      dialog.close();
      action();
    }
    return button(tone ? "secondary.danger" : "secondary", choose, label);
  }
  const facts = h(
    "p.byline.portrait",
    portrait(profile),
    pill(guest ? "Guest" : roles[role]),
    trophies > 0 && pill(`Trophies: ${trophies}`),
  );
  const dialog = openDialog(
    "form",
    username,
    facts,
    h("div.choices-of-action", choices.filter(Boolean).map(choice)),
    closeButton("link", "Close"),
  );
}

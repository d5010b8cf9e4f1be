// The list of shows, and the form that makes or changes one.

function showsPage(signal) {
  const row = (show) => [
    h(
      "a.grow",
      { href: `#${isOver(show) ? "results" : "prepare"}/${show.show}` },
      wording(show.title, dayAndTime(show.starts), show.venue),
    ),
    h("small", counted(show.admitted, "player")),
    !isOver(show) && Date.parse(show.starts) <= serverClock.now() && pill("On now", "live"),
  ];
  const coming = rowList(
    "No show is planned. Press New show to create one.",
    ({ show }) => show,
    row,
  );
  const past = rowList("Shows move here when they end.", ({ show }) => show, row);
  async function load() {
    const shows = await askWhole("agenda", {});
    if (signal.aborted) return;
    coming.update(shows.filter((show) => !isOver(show)));
    past.update(shows.filter(isOver).reverse());
  }
  attempt(load);
  const create = button("primary", () => showDialog(null), "New show");
  return page("Shows", create, card("Coming up", null, coming.node), card("Past", null, past.node));
}

const isOver = ({ ends }) => Date.parse(ends) < serverClock.now();

function showDialog(old) {
  const hour = 3_600_000;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const [starts, ends] = [old?.starts ?? serverClock.now(), old?.ends ?? serverClock.now() + 2 * hour].map(
    localTime,
  );
  async function save(values) {
    const times = {
      starts: new Date(values.starts).toISOString(),
      ends: new Date(values.ends).toISOString(),
    };
    if (times.ends <= times.starts)
      throw new Refusal({ code: "invalid", message: "A show ends after it starts." });
    const fields = { ...changes(values, old), ...times };
    if (old) return command("show.update", { show: old.show, ...fields });
    const { show } = await send("show.schedule", { ...fields, zone, moderated: true });
    await attempt(() => send("show.set-code", { show }));
    location.hash = `prepare/${show}`;
  }
  formDialog(
    old ? "Edit the show" : "New show",
    old ? "Save" : "Create the show",
    save,
    field("Title", "title", { ...prose, value: old?.title }),
    h(
      "div.pair",
      field("Starts", "starts", { type: "datetime-local", value: starts }, `In ${zone}`),
      field("Ends", "ends", { type: "datetime-local", value: ends }),
    ),
    field("Venue", "venue", { ...prose, ...optional, value: old?.venue }),
    textArea("Description", "summary", old?.summary),
  );
}

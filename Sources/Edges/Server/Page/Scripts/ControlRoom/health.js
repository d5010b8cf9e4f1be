// The store's health.

function healthPage(signal) {
  const node = h("div.stack");
  const draw = redrawer(node, (status) => {
    if (status.fault) return card("The server did not say", null, h("p.problem", status.fault));
    const { position, bytes, problems, mailWaiting, purgePending, lastBackup, lastAudit } = status;
    const megabytes = `${(bytes / 1e6).toLocaleString("en", { maximumFractionDigits: 1 })} MB`;
    const verdicts = problems.length
      ? problems.map((problem) => h("p.problem", problem))
      : h("p.status.right", h("strong", "The store is sound."));
    const chore = (name, time, never) =>
      h("li", wording(name, time ? dayAndTime(time) : never), !time && pill("Never", "bad"));
    return [
      verdicts,
      h(
        "dl.statistics",
        statistic("Events", figure(position)),
        statistic("Size", megabytes),
        statistic("Mail waiting", figure(mailWaiting)),
      ),
      card(
        "Maintenance",
        null,
        h(
          "ol.rows",
          chore("Last backup", lastBackup, "Ask whoever runs the server to set one up."),
          chore("Last audit", lastAudit, "The log has not been checked yet."),
          h(
            "li",
            wording(
              "Erasures",
              purgePending ? "A purge of erased data is pending." : "All erased data has been purged.",
            ),
          ),
        ),
      ),
    ];
  });
  const check = () =>
    request("status")
      .then(objectIn)
      .catch((error) => ({ fault: serverWords(error) }));
  queueMicrotask(async () => {
    for (; !signal.aborted; await pause(10_000, signal)) draw(await check());
  });
  return page("Health", null, node);
}

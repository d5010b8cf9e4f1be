// The leaderboard, and the user's place on it.

function leaderboard(user) {
  const list = h("ol.ranks");
  const empty = emptyState("podium", t("No points yet"), t("Right answers and posts on the wall earn them."));
  const show = keyedList(list, "key", (entry) => boardRow(entry.user === user));
  function update({ items }) {
    empty.hidden = items.length > 0;
    glide(list, () => show(items.map((entry, index) => ({ ...entry, key: entry.user ?? index }))));
  }
  return { node: h("div.board", list, empty), update };
}

function boardRow(isOwn) {
  const node = h(isOwn ? "li.own" : "li");
  const update = redrawer(node, ({ rank, user, username, avatar: photo, points }) => {
    node.dataset.rank = rank;
    return [
      h("span.rank", figure(rank)),
      avatar(user, username, photo),
      h("bdi.name", username ?? t("A guest")),
      isOwn && h("span.tag", t("You")),
      h("span.points", figure(points), unseen(` ${t("points")}`)),
    ];
  });
  return { node, update };
}

/** Shows a result of the `rank` query. */
function standing() {
  const [place, score] = [h("dd", "–"), h("dd", "–")];
  const node = h(
    "dl.standing",
    h("div", h("dt", t("Your rank")), place),
    h("div", h("dt", t("Points")), score),
  );
  function update({ rank, points, total }) {
    fill(
      place,
      rank === null ? "–" : [ordinal(rank), h("small", t(" of {total}", { total: figure(total) }))],
    );
    fill(score, figure(points));
  }
  return { node, update };
}

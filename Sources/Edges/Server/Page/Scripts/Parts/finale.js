// The podium and the raffle, from the `stage` query.

/** `{podium}` or `{draw}`, whichever came last, unless a question has been asked since. */
function latestFinale(stage, asked) {
  const candidates = [
    { at: stage?.podium[0]?.at, finale: { podium: stage?.podium } },
    { at: stage?.draw?.at, finale: { draw: stage?.draw } },
    { at: asked[0]?.opened, finale: null },
  ].filter(({ at }) => at);
  if (asked.some(isOpen)) return null;
  return candidates.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).at(-1)?.finale ?? null;
}

function finaleCard({ podium, draw }) {
  return h("article.finale", confetti(), podium ? podiumSteps(podium) : raffleWinner(draw));
}

function podiumSteps(podium) {
  const step = ({ rank, user, username, points, prizes }) =>
    h(
      "li",
      { "data-rank": rank },
      avatar(user, username),
      h(username.length > 10 ? "bdi.name.long" : "bdi.name", username),
      prizes.length > 0 && h("small", { dir: "auto" }, prizes.join(", ")),
      h("div.step", h("strong", figure(rank)), h("span", counted(points, "point"))),
    );
  const others = podium
    .slice(3)
    .map(({ rank, username }) => h("span", `${ordinal(rank)} `, h("bdi", username)));
  return [
    h("h2", t("The winners")),
    h("ol.podium", podium.slice(0, 3).map(step)),
    others.length > 0 && h("p.others", others),
  ];
}

function raffleWinner({ title, image, user, username }) {
  return [
    h("p.caption", t("The raffle")),
    h("div.prize", image ? staffPicture(image, "", "medium") : icon("gift")),
    h("h2", { dir: "auto" }, title),
    h("p.winner", h("small", t("goes to")), avatar(user, username), h("bdi.name", username)),
  ];
}

function confetti() {
  const pieces = Array.from({ length: 36 }, () => {
    const piece = h("i");
    for (const name of ["x", "hue", "delay"]) piece.style.setProperty(`--${name}`, Math.random());
    return piece;
  });
  return h("div.confetti", { "aria-hidden": true }, pieces);
}

/** What this user has won, to put on their phone. */
function ownWins(stage, user) {
  const place = stage.podium.find((entry) => entry.user === user);
  const wins = [
    place && {
      iconName: "trophy",
      title: t("You came {place}!", { place: placeOrdinal(place.rank) }),
      detail: [counted(place.points, "point"), ...place.prizes].join(" · "),
    },
    stage.draw?.user === user && {
      iconName: "gift",
      title: t("You won the raffle!"),
      detail: stage.draw.title,
    },
  ];
  return wins.filter(Boolean);
}

function winCard({ iconName, title, detail }) {
  return h("div.win", icon(iconName), h("p", h("strong", title), " ", h("bdi", detail)));
}

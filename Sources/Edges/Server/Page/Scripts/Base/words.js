// Sentences, numbers, times and refusals, in the reader's language.

/** "en" or "es". */
let language = "en";

/** For each language but English, its sentences by the English ones. */
const translations = {};

/**
 * A sentence in the reader's language, with each `{name}` filled in. If a value is a node, it is a list of
 * parts.
 */
function t(english, values = {}) {
  const parts = (translations[language]?.[english] ?? english)
    .split(/\{(\w+)\}/)
    .map((part, index) => (index % 2 ? values[part] : part));
  return parts.some((part) => part instanceof Node) ? parts : parts.join("");
}

/** The browser's own way to write times, if that is in the page's language. */
const locale = () => (navigator.language.startsWith(language) ? [] : language);

const figure = (number) => number.toLocaleString(language);
const counted = (number, noun) => `${figure(number)} ${t(Math.abs(number) === 1 ? noun : `${noun}s`)}`;
const timeOfDay = (time) => new Date(time).toLocaleTimeString(locale(), { timeStyle: "short" });
const dayAndTime = (time) =>
  new Date(time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

function ordinal(number) {
  if (language === "es") return `${figure(number)}.º`;
  const form = new Intl.PluralRules("en", { type: "ordinal" }).select(number);
  return figure(number) + ({ one: "st", two: "nd", few: "rd" }[form] ?? "th");
}

/** An ordinal before the word for "place", where Spanish shortens "primero" and "tercero". */
const placeOrdinal = (number) =>
  language === "es" && [1, 3].includes(number) ? `${number}.er` : ordinal(number);

/** By reason, or else by code. The server's own messages name fields and ids, which suits programmers. */
const refusalWords = () => ({
  already_answered: t("You have answered already, and the first answer is final."),
  bad_email: t("That does not look like an email address."),
  bad_token: t("That link or code is wrong, has expired, or has been used already."),
  bad_username: t("A username has 3 to 32 letters, digits, dots, underscores or hyphens, and no spaces."),
  banned: t("The crew has banned this account."),
  dismissed: t("The crew has taken you out of this show."),
  door_locked: t("The crew has locked the door. Nobody else can join."),
  email_unverified: t(
    "Confirm your address first, with the mail that we sent. If it is lost, reset your password.",
  ),
  feed_closed: t("The wall is not open to you at the moment."),
  hidden: t("The crew has taken that down."),
  members_only: t("This show is for members. Log in to join."),
  muted: t("The crew has muted you for now."),
  not_attending: t("Only today’s audience can answer."),
  not_for_guests: t("A guest takes part in one show alone."),
  not_open: t("This question has closed."),
  show_cancelled: t("That show has been cancelled."),
  show_over: t("That show is over."),
  too_late: t("Your answer arrived after the time was up."),
  unknown_code: t("No show has that code. Check it, and try again."),
  unknown_post: t("That post is gone."),
  username_not_allowed: t("That name is not allowed here. Try another."),
  username_taken: t("That username is taken, or looks like one that is. Try another."),
  wrong_account: t(
    "This mail is for another account. Log in to the one that it names, and open the link again.",
  ),
  wrong_login: t("The name or the password is wrong."),
  wrong_password: t("That is not the password of this account."),

  too_large: t("That is too long. Make it shorter."),
  unavailable: t("The show cannot be reached. Check your connection, and try again."),
});

function explain(error) {
  if (!(error instanceof Refusal)) throw error;
  if (error.code === "rate_limited") {
    const wait = Math.max(1, error.retryAfter);
    const time = wait > 90 ? counted(Math.ceil(wait / 60), "minute") : counted(wait, "second");
    return t("Too many tries. Wait {time}, and try again.", { time });
  }
  const banEnd = error.reason === "banned" && error.message.match(/\d{4}-\d\d-\d\dT[\d:.]+Z/);
  if (banEnd) return t("The crew has banned this account until {time}.", { time: dayAndTime(banEnd[0]) });
  return refusalWords()[error.reason] ?? refusalWords()[error.code] ?? error.message;
}

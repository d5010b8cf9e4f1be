// Numbers, times and refusals, as the audience reads them.

const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${Math.abs(number) === 1 ? "" : "s"}`;
const timeOfDay = (time) => new Date(time).toLocaleTimeString([], { timeStyle: "short" });
const dayAndTime = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function ordinal(number) {
  const form = new Intl.PluralRules("en", { type: "ordinal" }).select(number);
  return figure(number) + ({ one: "st", two: "nd", few: "rd" }[form] ?? "th");
}

/** By reason, or else by code. The server's own messages name fields and ids, which suits programmers. */
const refusalWords = {
  already_answered: "You have answered already, and the first answer is final.",
  bad_email: "That does not look like an email address.",
  bad_token: "That link or code is wrong, has expired, or has been used already.",
  bad_username: "A username has 3 to 32 letters, digits, dots, underscores or hyphens, and no spaces.",
  banned: "The crew has banned this account.",
  email_unverified:
    "Confirm your address first, with the mail that we sent. If it is lost, reset your password.",
  feed_closed: "The wall is not open to you at the moment.",
  muted: "The crew has muted you for now.",
  not_attending: "Only today’s audience can answer.",
  not_open: "This question has closed.",
  show_cancelled: "That show has been cancelled.",
  show_over: "That show is over.",
  too_late: "Your answer arrived after the time was up.",
  unknown_code: "No show has that code. Check it, and try again.",
  unknown_post: "That post is gone.",
  username_taken: "That username is taken, or looks like one that is. Try another.",
  wrong_account: "This mail is for another account. Log in to the one that it names, and open the link again.",
  wrong_login: "The name or the password is wrong.",
  wrong_password: "That mail is for another account. Use the one that names yours.",

  too_large: "That is too long. Make it shorter.",
  unavailable: "The show cannot be reached. Check your connection, and try again.",
};

function explain(error) {
  if (!(error instanceof Refusal)) throw error;
  if (error.code === "rate_limited") {
    const wait = Math.max(1, error.retryAfter);
    const time = wait > 90 ? counted(Math.ceil(wait / 60), "minute") : counted(wait, "second");
    return `Too many tries. Wait ${time}, and try again.`;
  }
  const banEnd = error.reason === "banned" && error.message.match(/\d{4}-\d\d-\d\dT[\d:.]+Z/);
  if (banEnd) return `The crew has banned this account until ${dayAndTime(banEnd[0])}.`;
  return refusalWords[error.reason] ?? refusalWords[error.code] ?? error.message;
}

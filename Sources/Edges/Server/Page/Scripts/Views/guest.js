// The way in without an account: a code, which a scanned link brings along, and a name.

function codeField(value) {
  const typing = { class: "code", value, autocomplete: "off", autocapitalize: "characters", maxlength: 64 };
  return field(t("Show code"), "code", typing);
}

/** The first view of someone who is not logged in, and of a guest who has another show's code. */
function welcomeView() {
  const linkedCode = browserMemory.get("code");
  async function lookUp({ code }) {
    browserMemory.set("code", null);
    const invitation = await ask("invitation", { code: code.trim() });
    if (invitation.show === browserMemory.get("login")?.guestOf) return enterShow(invitation.show);
    // It waits there for whoever goes on to log in.
    browserMemory.set("code", code.trim());
    present(() => invitationView(invitation, code.trim()));
  }
  const entry = form("stack", lookUp, codeField(linkedCode), submitButton(t("Continue")));
  if (linkedCode) queueMicrotask(() => entry.requestSubmit());
  return doorway(
    t("Join the show"),
    t("The code is on the big screen, or on your ticket."),
    entry,
    browserMemory.get("login")
      ? button("link", goHome, t("Back to the show"))
      : linkTo(t("I have an account"), () => loginView()),
    languageButton(welcomeView),
  );
}

function invitationView(invitation, code) {
  const { title, starts, venue, guests, locked } = invitation;
  async function join({ username }, node) {
    const name = username.trim().replace(/\s+/g, "-");
    try {
      const { user, token, show } = await send("guest.join", { code, username: name, language });
      // The answer to a retry holds no token, and the name now belongs to the guest whose answer was lost.
      if (!token) throw new Refusal({ code: "conflict", reason: "username_taken" });
      browserMemory.set("code", null);
      browserMemory.set("login", { user, token, guestOf: show });
      enterShow(show);
    } catch (error) {
      if (error.reason !== "username_taken") throw error;
      const suggestion = name.slice(0, 30) + (10 + Math.floor(90 * Math.random()));
      node.elements.username.value = suggestion;
      const message = t("{name} is taken. How about {suggestion}?", { name, suggestion });
      throw new Refusal({ code: "conflict", message });
    }
  }
  function leave() {
    browserMemory.set("code", null);
    goHome();
  }
  const naming = { autocomplete: "nickname", autocapitalize: "words", minlength: 3, maxlength: 32 };
  const entry = guests
    ? form(
        "stack",
        join,
        field(t("Your name"), "username", naming, t("Everyone sees it on the big screen.")),
        submitButton(t("Join")),
      )
    : h("p.note", t("This show is for members. Log in to join."));
  const logInHere = () => present(() => loginView(t("Log in, and you are in {title}.", { title })));
  return doorway(
    title,
    [dayAndTime(starts), venue && [" · ", h("bdi", venue)]],
    locked && h("p.note", t("The crew has locked the door. Nobody else can join.")),
    locked && button("secondary", goHome, t("Try again")),
    !locked && entry,
    button(guests ? "link" : "primary", logInHere, guests ? t("I have an account") : t("Log in")),
    h(
      "div.asides",
      button("link", leave, t("Another show")),
      languageButton(() => invitationView(invitation, code)),
    ),
  );
}

/** Turns a guest into a member, who keeps their points. */
function membershipView() {
  async function register({ email, password }) {
    await send("guest.register", { email, password });
    present(() => confirmMembershipView(email));
  }
  return doorway(
    t("Keep your points"),
    t("A guest is deleted 30 days after the show. With an account you stay, and can join other shows."),
    form("stack", register, emailField(), newPasswordField(t("Password")), submitButton(t("Create account"))),
    button("link", goHome, t("Back to the show")),
  );
}

function confirmMembershipView(email) {
  async function verify({ token }) {
    await send("email.verify", { token: token.trim() });
    goHome();
  }
  return doorway(
    t("Check your mail"),
    t("We have written to {email}. Open the link in the mail, or paste its code here.", {
      email: h("strong", email),
    }),
    form("stack", verify, mailedCodeField(), submitButton(t("Continue"))),
    button("link", goHome, t("Back to the show")),
  );
}

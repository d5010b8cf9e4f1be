// Registering, verifying the address, and logging in and out.

function linkTo(label, view) {
  return button("link", () => present(view), label);
}

const backToLogin = () => linkTo(t("Back to logging in"), () => loginView());
const emailField = () => field(t("Email address"), "email", { type: "email", autocomplete: "email" });

/** A server that does not know its public address mails a bare token in place of a link. */
function mailedCodeField(attributes, hint) {
  return field(t("Code from the mail"), "token", { autocomplete: "one-time-code", ...attributes }, hint);
}

function newPasswordField(label) {
  const rules = { type: "password", autocomplete: "new-password", minlength: 8, maxlength: 1024 };
  return field(label, "password", rules, t("At least 8 characters."));
}

async function logIn(login, password) {
  browserMemory.set("login", await openLogin(login, password));
  goHome();
}

function loginView(lead = t("Play along, post on the wall and climb the board.")) {
  return doorway(
    t("Log in"),
    lead,
    form(
      "stack",
      ({ login, password }) => logIn(login, password),
      field(t("Username or email"), "login", { autocomplete: "username" }),
      field(t("Password"), "password", { type: "password", autocomplete: "current-password" }),
      submitButton(t("Log in")),
    ),
    button("secondary", () => present(registerView), t("Create an account")),
    linkTo(t("Forgot your password?"), () => forgotView()),
    linkTo(t("Download your data"), exportView),
    button("link", goHome, t("Back to the start")),
  );
}

/** Takes the code in the mail of `export.send`. It needs no login, which a banned user cannot open. */
function exportView() {
  async function download({ token }) {
    const path = `export?${new URLSearchParams({ token: token.trim() })}`;
    const response = await request(path, { token: null, signal: null });
    if (!response.ok) await resultIn(response);
    saveFile("export.json", await response.blob().catch(() => Promise.reject(Refusal.unreachable())));
  }
  return doorway(
    t("Download your data"),
    t("Ask the crew to send you your data. You will get a mail with a link or a code."),
    form("stack", download, mailedCodeField(), submitButton(t("Download"))),
    backToLogin(),
  );
}

function registerView() {
  async function register({ username, email, password }) {
    await send("user.register", { username: username.trim(), email, password, language });
    present(() => awaitMailView(username.trim(), email, password));
  }
  return doorway(
    t("Create an account"),
    t("Pick a name, and confirm your address."),
    form(
      "stack",
      register,
      field(
        t("Username"),
        "username",
        { autocomplete: "username", minlength: 3 },
        t("Everyone sees it on the big screen."),
      ),
      emailField(),
      newPasswordField(t("Password")),
      submitButton(t("Create account")),
    ),
    linkTo(t("I have an account"), () => loginView()),
  );
}

function awaitMailView(username, email, password) {
  let verifiedWith = "";
  async function proceed({ token }) {
    if (token.trim() !== verifiedWith) await send("email.verify", { token: token.trim(), password });
    verifiedWith = token.trim();
    await logIn(username, password);
  }
  return doorway(
    t("Check your mail"),
    t(
      "We have written to {email}. Open the link in the mail that names {username}, or paste its code here.",
      {
        email: h("strong", email),
        username: h("strong", username),
      },
    ),
    form(
      "stack",
      proceed,
      mailedCodeField({ required: null }, t("Only if the mail has a code and no link.")),
      submitButton(t("Continue")),
    ),
    linkTo(t("No mail? Get a new one"), () => forgotView(username)),
  );
}

/** It waits for a tap, since mail scanners open links too, and this one works once. */
function verifyView(token) {
  async function verify() {
    // A change of address is confirmed only from within the account that asked for it.
    caller.token = browserMemory.get("login")?.token;
    caller.onUnknown = () => browserMemory.set("login", null);
    try {
      await send("email.verify", { token });
    } catch (error) {
      if (error.code !== "unauthenticated") throw error;
      caller.token = null;
      await send("email.verify", { token });
    }
    if (browserMemory.get("login")) return goHome();
    present(() => loginView(t("Your address is confirmed. Log in to carry on.")));
  }
  return doorway(
    t("Confirm your address"),
    t("Go on only if the account that the mail names is yours."),
    form("stack", verify, submitButton(t("Confirm"))),
    button("link", goHome, t("Back to the start")),
  );
}

function forgetLogin(lead) {
  const wasGuest = browserMemory.get("login")?.guestOf;
  browserMemory.set("login", null);
  caller.token = null;
  if (!wasGuest) return present(() => loginView(lead));
  goHome();
  toast(t("You are no longer in the show."));
}

/** The phone forgets the login at once, even if the server cannot be told. */
function logOut() {
  const closing = send("login.close", {});
  browserMemory.set("show", null);
  forgetLogin(t("You are logged out."));
  closing.catch(
    (error) => error.isPassing && toast(t("This phone has forgotten you, but the server was not told.")),
  );
}

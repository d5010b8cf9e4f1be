// Registering, verifying the address, and logging in and out.

/** A view with one thing to do. */
function doorway(title, lead, ...children) {
  document.title = `${title} · Tallybook`;
  return h("main.doorway", logo(), h("h1", { tabindex: -1 }, title), h("p.lead", lead), ...children);
}

function linkTo(label, view) {
  return button("link", () => present(view), label);
}

const backToLogin = () => linkTo("Back to logging in", () => loginView());
const emailField = () => field("Email address", "email", { type: "email", autocomplete: "email" });

/** A server that does not know its public address mails a bare token in place of a link. */
function mailedCodeField(attributes, hint) {
  return field("Code from the mail", "token", { autocomplete: "one-time-code", ...attributes }, hint);
}

function newPasswordField(label) {
  const rules = { type: "password", autocomplete: "new-password", minlength: 8, maxlength: 1024 };
  return field(label, "password", rules, "At least 8 characters.");
}

async function logIn(login, password) {
  const open = () => send("login.open", { login: login.trim(), password });
  let opened = await open();
  // The answer to a retry holds no token, so a login whose first answer was lost is opened anew.
  if (!opened.token) opened = await open();
  if (!opened.token) throw Refusal.unreachable();
  browserMemory.set("login", { user: opened.user, token: opened.token });
  goHome();
}

function loginView(lead = "Play along, post on the wall and climb the board.") {
  return doorway(
    "Log in",
    lead,
    form(
      "stack",
      ({ login, password }) => logIn(login, password),
      field("Username or email", "login", { autocomplete: "username" }),
      field("Password", "password", { type: "password", autocomplete: "current-password" }),
      submitButton("Log in"),
    ),
    button("secondary", () => present(registerView), "Create an account"),
    linkTo("Forgot your password?", () => forgotView()),
  );
}

function registerView() {
  async function register({ username, email, password }) {
    await send("user.register", { username: username.trim(), email, password });
    present(() => awaitMailView(username.trim(), email, password));
  }
  return doorway(
    "Create an account",
    "Pick a name, and confirm your address.",
    form(
      "stack",
      register,
      field(
        "Username",
        "username",
        { autocomplete: "username", minlength: 3 },
        "Everyone sees it on the big screen.",
      ),
      emailField(),
      newPasswordField("Password"),
      submitButton("Create account"),
    ),
    linkTo("I have an account", () => loginView()),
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
    "Check your mail",
    [
      "We have written to ",
      h("strong", email),
      ". Open the link in the mail that names ",
      h("strong", username),
      ", or paste its code here.",
    ],
    form(
      "stack",
      proceed,
      mailedCodeField({ required: null }, "Only if the mail has a code and no link."),
      submitButton("Continue"),
    ),
    linkTo("No mail? Get a new one", () => forgotView(username)),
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
    present(() => loginView("Your address is confirmed. Log in to carry on."));
  }
  return doorway(
    "Confirm your address",
    "Go on only if the account that the mail names is yours.",
    form("stack", verify, submitButton("Confirm")),
    button("link", goHome, "Back to the start"),
  );
}

function forgetLogin(lead) {
  browserMemory.set("login", null);
  caller.token = null;
  present(() => loginView(lead));
}

/** The phone forgets the login at once, even if the server cannot be told. */
function logOut() {
  const closing = send("login.close", {});
  browserMemory.set("show", null);
  forgetLogin("You are logged out.");
  closing.catch(
    (error) => error.isPassing && toast("This phone has forgotten you, but the server was not told."),
  );
}

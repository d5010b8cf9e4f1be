// A forgotten password.

/** The name picks the account, where several have registered with one address. */
function forgotView(username) {
  async function mailLink({ email }) {
    await send("password.forgot", { email, username });
    const lead = ["If ", h("strong", email), " has an account, a mail is on its way. It works for an hour."];
    present(() =>
      doorway(
        "Check your mail",
        lead,
        linkTo("The mail has a code", () => resetView(null)),
        backToLogin(),
      ),
    );
  }
  return doorway(
    "Reset your password",
    "We will mail you a way to choose a new one.",
    form("stack", mailLink, emailField(), submitButton("Send the mail")),
    backToLogin(),
  );
}

function resetView(linkedToken) {
  async function reset({ token = linkedToken, password }) {
    await send("password.reset", { token: token.trim(), password });
    browserMemory.set("login", null);
    present(() => loginView("Your password is changed. Log in with the new one."));
  }
  return doorway(
    "Choose a password",
    "This logs you out everywhere else.",
    form(
      "stack",
      reset,
      !linkedToken && mailedCodeField(),
      newPasswordField("New password"),
      submitButton("Save the password"),
    ),
    linkTo("Get a new mail", () => forgotView()),
  );
}

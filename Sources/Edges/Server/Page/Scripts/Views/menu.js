// The account's menu: the language, becoming a member, logging out and deleting the account.

function useLanguage(chosen) {
  language = chosen ?? (navigator.language.startsWith("es") ? "es" : "en");
  document.documentElement.lang = language;
}

/** Offers the other language in its own words, and shows `view` anew, or else the furthest view. */
function languageButton(view, classes = "link") {
  const [other, name] = language === "es" ? ["en", "English"] : ["es", "Español"];
  async function change() {
    browserMemory.set("language", other);
    useLanguage(other);
    if (view) return present(view);
    // The inbox and mail follow the account's language. A guest's stays what it was at the door.
    if (!browserMemory.get("login").guestOf) await sendOrToast("user.update", { language });
    goHome();
  }
  const node = button(classes, change, name);
  node.lang = other;
  return node;
}

/** The button in the header. */
function accountMenu(user) {
  let profile = { guest: Boolean(browserMemory.get("login").guestOf) };
  const opener = button("account", open, avatar(user), unseen(t("Your account")));

  function open() {
    const leaveForGood = () => confirm(t("A guest cannot log in again. Leave for good?")) && logOut();
    const sheet = openDialog(
      "sheet",
      profile.username ?? t("Your account"),
      profile.guest && button("primary", () => present(membershipView), t("Keep your points")),
      button("secondary", () => enterShow(null), t("Join another show")),
      languageButton(null, "secondary"),
      button("secondary", profile.guest ? leaveForGood : logOut, t("Log out")),
      button("link.danger", () => present(() => erasureView(user, profile)), t("Delete your account")),
      closeButton("link", t("Close")),
    );
    sheet.addEventListener("click", (event) => event.target === sheet && sheet.close());
  }
  function learn(result) {
    profile = result;
    opener.firstChild.replaceWith(avatar(user, profile.username, profile.photo));
    const login = browserMemory.get("login");
    if (login?.guestOf && !profile.guest) browserMemory.set("login", { ...login, guestOf: undefined });
  }
  // The menu works without the name.
  ask("profile").then(learn, () => {});
  return opener;
}

function erasureView(user, { guest }) {
  async function erase({ password }) {
    // The streams of this login are about to end, which is no news.
    caller.onUnknown = () => {};
    await send("user.erase", { user, password });
    for (const name of ["login", "show", "code"]) browserMemory.set(name, null);
    goHome();
    toast(t("Your account is deleted."));
  }
  return doorway(
    t("Delete your account"),
    t("Your name, posts, answers and points are erased for good. This cannot be undone."),
    form(
      "stack",
      erase,
      !guest && field(t("Password"), "password", { type: "password", autocomplete: "current-password" }),
      h("button.primary.danger", t("Delete for good")),
    ),
    button("link", goHome, t("Back to the show")),
  );
}

import TallybookFeatureKit

extension RegisterGuest {
  package static let access = Access("guests") { user, context in try context.guests.contains(user) }
    .andGuests

  package var preparation: Preparation? { { _ in try PasswordHash.make(password) } }

  package func decide(in context: DecisionContext) throws {
    try EmailAddress.validate(email)
    let user = try context.user()
    // Keep the current login: until the address is verified, the guest has no other way into the account.
    try context.emit(
      PasswordSet(
        user: user, hash: context.outcomeOfPreparation(), keptLogin: context.tokens.latestLoginHash(of: user))
    )
    try context.claim(email, for: user, isChange: false)
    try context.mail(.verifyEmail, to: email, for: user)
  }
}

extension DecisionContext {
  /// Registers a guest of the show with this id, and logs the guest in.
  package func registerGuest(named username: String, speaking language: UserLanguage, of show: String) throws
    -> (user: UserID, token: String)
  {
    try Username.validate(username)
    let (user, token): (UserID, String) = (newID(), Token.new(in: self))
    try checkFree(username: username, for: user)
    try emit(
      UserRegistered(user: user, username: username, homeZone: .utc, language: language, guestOf: show))
    try emit(
      LoginOpened(
        user: user, tokenHash: Token.hash(token), expires: TokenKind.login.expiry(ifIssuedAt: recordedAt)))
    return (user, token)
  }
}

import TallybookFeatureKit

extension ChangePassword {
  package static let access = Access.users

  package var preparation: Preparation? {
    { lookup in try (PasswordCheck(current, lookup) { $0.caller.user }, PasswordHash.make(password)) }
  }

  package func decide(in context: DecisionContext) throws {
    // A user must be able to end their logins, however many there are.
    context.liftWorkLimit()
    let user = try context.existing(context.user())
    let (check, hash): (PasswordCheck, String) = try context.outcomeOfPreparation()
    try context.confirm(check, of: user, field: "current")
    let login = try token.flatMap { try context.tokens.grant(.login, for: $0, at: context.recordedAt) }
    try context.emit(
      PasswordSet(user: user, hash: hash, keptLogin: login == nil ? nil : token.map(Token.hash)))
  }
}

extension RequestPasswordReset {
  package static let access = Access.anyone

  package func decide(in context: DecisionContext) throws {
    try EmailAddress.validate(email)
    guard let user = try account(in: context), try context.ban(of: user) == nil,
      let own = try context.credentials.of(user).email
    else { return try context.emit(MailSkipped(mail: context.newID())) }
    // Mail the address as the user gave it, since another spelling that compares equal may be another
    // mailbox.
    try context.mail(.resetPassword, to: own.address, for: user)
  }

  private func account(in context: Context) throws -> UserID? {
    if let owner = try context.credentials.owner(of: email) { return owner }
    if let username, username.isOneVisibleWord, let named = try context.accounts.user(named: username),
      let claim = try context.credentials.of(named).email,
      EmailAddress.key(claim.address) == EmailAddress.key(email)
    {
      return named
    }
    return try context.credentials.latestClaimant(of: email)
  }
}

extension ResetPassword {
  package static let access = Access.anyone

  package var preparation: Preparation? { { _ in try PasswordHash.make(password) } }

  package func decide(in context: DecisionContext) throws {
    // A user must be able to end their logins, however many there are.
    context.liftWorkLimit()
    let (user, address) = try context.redeem(token, as: .reset)
    let credentials = try context.credentials.of(user)
    guard let email = credentials.email, email.address == address else { throw Refusal.badToken }
    try context.emit(PasswordSet(user: user, hash: context.outcomeOfPreparation()))
    guard !email.isProvedByHolder else { return }
    // A stranger may have created the account, so unlink its identities. Only the owner of the mailbox keeps
    // access.
    for identity in credentials.identities {
      try context.emit(IdentityUnlinked(user: user, provider: identity.provider, subject: identity.subject))
    }
    // Receiving the reset mail verifies the address. This lets in a user whose verification mail was lost.
    try context.emit(EmailVerified(user: user, email: email.address, isByHolder: true))
  }
}

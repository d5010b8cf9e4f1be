import TallybookFeatureKit

extension ChangeEmail {
  package static let access = Access.users

  package var preparation: Preparation? {
    { lookup in try PasswordCheck(password, lookup) { $0.caller.user } }
  }

  package func decide(in context: DecisionContext) throws {
    try EmailAddress.validate(email)
    let user = try context.existing(context.user())
    try context.confirm(context.outcomeOfPreparation(), of: user, field: "password")
    try context.claim(email, for: user, isChange: true)
    try context.mail(.verifyEmail, to: email, for: user)
  }
}

extension VerifyEmail {
  package static let access = Access.anyone

  package var preparation: Preparation? {
    guard password != nil else { return nil }
    return { lookup in
      try PasswordCheck(password, lookup) { try $0.tokens.grant(.verification, for: token, at: $0.now)?.user }
    }
  }

  package func decide(in context: DecisionContext) throws {
    let (user, address) = try context.redeem(token, as: .verification)
    let credentials = try context.credentials.of(user)
    let isChange = credentials.pendingEmail?.address == address
    guard isChange || (credentials.email?.address == address && credentials.email?.isVerified == false) else {
      throw Refusal.badToken
    }
    if password != nil, try !(context.outcomeOfPreparation() as PasswordCheck).proves(credentials) {
      throw Refusal.forbidden(
        "wrong_password", "Field 'password' is not that of the account that the mail names.")
    }
    let isByHolder = password != nil || context.caller == .user(user)
    // Otherwise a member could claim a stranger's address, and gain that address when the stranger opens the
    // link.
    guard !isChange || isByHolder || context.caller == .operator else {
      throw Refusal.forbidden(
        "wrong_account", "Log in to the account that asked for this address, or give its 'password'.")
    }
    try context.emit(EmailVerified(user: user, email: address, isByHolder: isByHolder))
  }
}

extension MarkMailDelivered {
  package static let access = Access.operator

  package func decide(in context: DecisionContext) throws {
    guard try context.outbox.holds(mail) else {
      throw Refusal.notFound("unknown_mail", "There is no mail '\(mail)' in the outbox.")
    }
    try context.emit(MailDelivered(mail: mail))
  }
}

extension DecisionContext {
  /// Records the user's claim to an address. Other users may claim the same address, or own it already.
  func claim(_ address: String, for user: UserID, isChange: Bool) throws {
    let expires = TokenKind.verification.expiry(ifIssuedAt: recordedAt)
    try emit(EmailClaimed(user: user, email: address, isChange: isChange, expires: expires))
  }

  /// The user's export shows this event, so the fact that another user owns the address goes in a secret
  /// field.
  func mail(_ kind: MailKind, to address: String, for user: UserID) throws {
    try emit(
      MailQueued(
        user: user, mail: newID(), kind: kind, to: address, token: Token.new(in: self),
        expires: TokenKind(kind).expiry(ifIssuedAt: recordedAt),
        isAddressInUse: credentials.isInUse(address, besides: user)))
  }

  /// The user and the address that a mailed token was issued for. The event that the caller then emits
  /// invalidates the token.
  func redeem(_ token: String, as kind: TokenKind) throws -> (user: UserID, address: String) {
    guard let grant = try tokens.grant(kind, for: token, at: recordedAt), let address = grant.address,
      // Another user may have verified the address since the mail was sent.
      try !credentials.isInUse(address, besides: grant.user)
    else { throw Refusal.badToken }
    if let ban = try ban(of: grant.user) { throw ban }
    return (grant.user, address)
  }
}

extension Refusal {
  static let badToken = forbidden(
    "bad_token", "Field 'token' is unknown, used or expired. Ask for a new mail.")
}

import TallybookFeatureKit

extension OpenLogin {
  package static let access = Access.anyone

  package var preparation: Preparation? {
    guard let login, let password else { return nil }
    return { lookup in try PasswordCheck(password, lookup) { try $0.user(withLogin: login) } }
  }

  package func decide(in context: DecisionContext) throws -> OpenedLogin {
    let user =
      switch (login, password, provider, subject) {
      case (let login?, _?, nil, nil) where username == nil && proof == nil:
        try user(withLogin: login, in: context)
      case (nil, nil, let provider?, let subject?):
        try user(with: LinkedIdentity(provider: provider, subject: subject), in: context)
      default:
        throw Refusal.invalid(
          "bad_login", "Give either 'login' and 'password', or 'provider', 'subject' and perhaps 'username'.")
      }
    if let ban = try context.ban(of: user) { throw ban }
    guard try context.credentials.of(user).email?.isVerified != false else {
      throw Refusal.forbidden("email_unverified", "Verify the address first, or reset the password.")
    }
    let token = Token.new(in: context)
    let expires = TokenKind.login.expiry(ifIssuedAt: context.recordedAt)
    let device = device ?? Token.new(in: context)
    if let proof { try context.emit(IDTokenSpent(digest: proof.digest, expires: proof.expires)) }
    try context.emit(
      LoginOpened(
        user: user, tokenHash: Token.hash(token), expires: expires, deviceHash: Token.hash(device),
        authenticatedAt: proof?.authenticatedAt))
    return OpenedLogin(user: user, token: token, device: device)
  }

  private func user(withLogin login: String, in context: DecisionContext) throws -> UserID {
    let check: PasswordCheck = try context.outcomeOfPreparation()
    guard let user = try context.user(withLogin: login), try check.proves(context.credentials.of(user)) else {
      throw Refusal.forbidden("wrong_login", "The login or the password is wrong.")
    }
    return user
  }

  private func user(with identity: LinkedIdentity, in context: DecisionContext) throws -> UserID {
    try username.map(Username.validate)
    // Anybody can name an identity, so only the operator may assert that an identity was verified.
    guard context.caller == .operator else {
      throw Refusal.forbidden("identity_unverified", "Only the operator may log in with a bare identity.")
    }
    try proof.map(context.checkUnspent)
    if let user = try context.credentials.user(with: identity) { return user }
    guard let username else {
      throw Refusal.invalid("username_required", "This identity is new here: give a 'username' to register.")
    }
    let user = try RegisterUser(username: username).decide(in: context).user
    try context.emit(IdentityLinked(user: user, provider: identity.provider, subject: identity.subject))
    return user
  }
}

extension CloseLogin {
  package static let access = Access.users.andGuests

  package func decide(in context: DecisionContext) throws {
    // A user must be able to end their logins, however many there are.
    context.liftWorkLimit()
    guard let token else {
      let user = try context.user()
      if try context.tokens.hasLogins(user) { try context.emit(LoginClosed(user: user)) }
      return
    }
    guard let login = try context.tokens.grant(.login, for: token, at: context.recordedAt),
      context.speaks(for: login.user)
    else { throw Refusal.notFound("unknown_login", "Field 'token' names no open login of the actor.") }
    try context.emit(LoginClosed(user: login.user, tokenHash: Token.hash(token)))
  }
}

extension Context {
  /// Finds a user by username or by address, which differ because no username has an `@`. Only a verified
  /// address counts. Otherwise somebody could register with an address, and learn by logging in whether
  /// another user owns it.
  func user(withLogin login: String) throws -> UserID? {
    guard login.isOneVisibleWord else { return nil }
    return try login.unicodeScalars.contains("@")
      ? credentials.owner(of: login) : accounts.user(named: login)
  }
}

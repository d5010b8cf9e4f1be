extension Book {
  /// The user for whom a token from `login.open` stands.
  ///
  /// - Parameter token: The token, as the client sent it.
  /// - Returns: The caller to send their commands and queries as.
  /// - Throws: A `Refusal`, which is `unauthenticated` if the token is unknown, closed or expired.
  public func caller(forToken token: String) throws -> Caller {
    .user(try store.login(forToken: token).user)
  }

  /// The screen for which a token from `display.add` stands.
  ///
  /// - Parameter token: The token, as the screen sent it.
  /// - Returns: A caller that reads one show's wall, board and open question, and its results if
  ///   the display was added with them.
  /// - Throws: A `Refusal`, which is `unauthenticated` if the token is unknown, removed or expired.
  public func caller(forDisplayToken token: String) throws -> Caller {
    try store.catalog.require(.shows)
    return try store.authenticate { try $0.display(withTokenHash: Token.hash(token)) }
  }
}

extension Store {
  /// The open login with this token. Its `issued` tells a server whether to ask for the password again.
  package func login(forToken token: String) throws -> Grant {
    try catalog.require(.accounts)
    return try authenticate { try $0.login(withTokenHash: Token.hash(token)) }
  }

  /// The result of `find`, which looks up a token. Throws a refusal if the result is nil.
  package func authenticate<Holder>(_ find: (Context) throws -> Holder?) throws -> Holder {
    let holder: Holder?
    do { holder = try read(as: Envelope(.anonymous), find) } catch { throw Refusal(error) }
    guard let holder else { throw Refusal.loginEnded }
    return holder
  }

  /// Whether this is the user's password. The call blocks while the password is hashed.
  package func isPassword(_ password: String, of user: UserID) throws -> Bool {
    let hash = try read(as: Envelope(.user(user))) { try $0.passwordHash(of: user) }
    return try PasswordHash.matches(password, hash)
  }
}

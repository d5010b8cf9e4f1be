extension RemoteBook {
  /// Logs in with a username or an email address, replacing any current login. The user's queued commands are
  /// then sent.
  @discardableResult
  public func logIn(_ login: String, password: String) async throws -> UserID {
    try await logIn(Call(OpenLogin(login: login, password: password)))
  }

  /// Logs in with an ID token from a provider that the server knows, such as Apple or Google.
  ///
  /// - Parameters:
  ///   - idToken: What the provider gave the app.
  ///   - nonce: What the app gave the provider, if anything.
  ///   - username: The name to register. A new identity without one is refused as `username_required`.
  /// - Returns: The user.
  /// - Throws: A `Refusal`.
  @discardableResult
  public func logIn(idToken: String, nonce: String? = nil, username: String? = nil) async throws -> UserID {
    try await logIn(Call(OpenLogin(username: username)).proven(by: idToken, nonce: nonce))
  }

  /// Joins a show as a new guest, and logs in as that guest in place of whoever was logged in.
  ///
  /// - Parameters:
  ///   - code: The show's join code.
  ///   - username: The guest's name.
  ///   - language: The guest's language; by default English.
  /// - Returns: The guest and the show.
  /// - Throws: A `Refusal`.
  @discardableResult
  public func joinAsGuest(code: String, username: String, language: UserLanguage? = nil) async throws
    -> (user: UserID, show: ShowID)
  {
    _ = try await Self.refusing { try logins.current() }
    let call = try Call(JoinAsGuest(code: code, username: username, language: language))
    // The call has no idempotency key, since the response to a duplicate holds no token.
    let guest: JoinedGuest = try await server.send(call, id: nil, token: nil).line().result.result()
    guard let token = guest.token else { throw Refusal.unreachable("The answer holds no token.") }
    try await adopt(token, of: guest.user, device: nil)
    return (guest.user, guest.show)
  }

  /// Logs in with a token that the app obtained in another way, such as a screen's token. It needs no
  /// network.
  ///
  /// - Parameters:
  ///   - token: The token.
  ///   - user: The token's user, or nil for a screen. The server refuses a user's queue under another user's
  ///     token.
  /// - Throws: A `Refusal` if the token cannot be saved.
  public func adopt(token: String, of user: UserID?) async throws {
    try await adopt(token, of: user, device: nil)
  }

  /// Logs out, and removes the user's cached answers. Their queue stays on the device until they log in again.
  ///
  /// It works offline too: the server is told as soon as it can be reached.
  ///
  /// - Parameter everywhere: Whether the user's logins on all other devices end too, which needs the network.
  /// - Throws: A `Refusal`.
  public func logOut(everywhere: Bool = false) async throws {
    if everywhere { _ = try await send(Call("login.close", ["everywhere": true])) }
    try await Self.refusing { try await logins.change { $0.leave() } }
    await logins.tryClosingLeftLogins()
  }

  /// Lets the user log in with the identity that an ID token proves.
  ///
  /// - Parameters:
  ///   - idToken: What the provider gave the app.
  ///   - nonce: What the app gave the provider, if anything.
  ///   - password: The user's password, which is needed unless they logged in less than 10 minutes ago.
  /// - Throws: A `Refusal`.
  public func linkIdentity(idToken: String, nonce: String? = nil, password: String? = nil) async throws {
    _ = try await send(Call("identity.link", [:]).proven(by: idToken, nonce: nonce).confirmed(by: password))
  }

  /// Erases the user's account on the server, and then all that the device holds of them, their queue included.
  ///
  /// - Parameter password: Their password, which is needed unless they logged in less than 10 minutes ago.
  /// - Throws: A `Refusal`.
  public func eraseAccount(password: String? = nil) async throws {
    try await authorized { session, token in
      guard let session, let user = session.holder.user else { throw Refusal.notLoggedIn }
      let erasure = try Call(EraseUser(user: user)).confirmed(by: password)
      _ = try await server.send(erasure, id: nil, token: token).line()
      try await logins.change { if $0.holder == session.holder { ($0.holder, $0.token) = (nil, nil) } }
      try await session.erase()
    }
  }

  /// The call has no idempotency key, since the response to a duplicate holds no token.
  private func logIn(_ call: Call) async throws -> UserID {
    _ = try await Self.refusing { try logins.current() }
    let call = call.setting("device", to: logins.credentials.current.device.map(JSON.string))
    let login: OpenedLogin = try await server.send(call, id: nil, token: nil).line().result.result()
    guard let token = login.token else { throw Refusal.unreachable("The answer holds no token.") }
    try await adopt(token, of: login.user, device: login.device)
    return login.user
  }

  private func adopt(_ token: String, of user: UserID?, device: String?) async throws {
    guard !token.isEmpty, token.utf8.allSatisfy({ (33...126).contains($0) }), user?.rawValue.isID != false
    else {
      throw Refusal.invalid("bad_value", "The token or the user's id is not one that a server gives out.")
    }
    try await Self.refusing {
      try await logins.change { credentials in
        if credentials.token != token { credentials.leave() }
        credentials.unclosed.removeAll { $0 == token }
        credentials.holder = user.map(SessionOwner.user) ?? .display(token.fileName)
        credentials.token = token
        credentials.device = device ?? credentials.device
      }
    }
  }
}

extension Call {
  fileprivate func proven(by idToken: String, nonce: String?) -> Call {
    setting("idToken", to: .string(idToken)).setting("nonce", to: nonce.map(JSON.string))
  }

  fileprivate func confirmed(by password: String?) -> Call {
    setting("password", to: password.map(JSON.string))
  }
}

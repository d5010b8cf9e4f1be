import Tallybook

/// Runs the commands that handle credentials or send mail. It adds the checks that the core leaves to its
/// host: rate limits, verified identities, and a recent login.
struct AuthHandler: Sendable {
  static let commands: Set = [
    "user.register", "user.erase", "login.open", "login.close", "password.change", "password.forgot",
    "password.reset", "email.change", "email.verify", "identity.link", "identity.unlink", "show.join",
    "device.register",
    "guest.join", "guest.register", "user.set-role",
  ]

  private let book: Book
  private let limits: RateLimits
  private let providers: [IdentityProvider]
  private let freshSeconds: Int
  /// Each hash takes 64 MiB while it runs.
  private let hashers: WorkerPool
  private let hashBacklogLimit: Int

  init(_ book: Book, limits: RateLimits, settings: Settings, log: ServerLog) {
    self.book = book
    self.limits = limits
    providers = settings.providers.map { IdentityProvider($0, log: log) }
    freshSeconds = settings.freshLoginSeconds
    hashers = WorkerPool("hash", count: settings.hashers)
    hashBacklogLimit = 128 * settings.hashers
  }

  func perform(_ command: CommandRequest) async throws -> Outcome {
    var command = command
    let (endpoint, principal) = (command.endpoint, command.principal)
    let own = command.members.filter { endpoint.schema[$0.name] != nil || $0.name != Endpoint.zone.name }
    if Self.commands.contains(endpoint.name) { _ = try endpoint.schema.validated(own) }
    let account = principal.caller.user?.rawValue ?? ""

    switch endpoint.name {
    case "user.register": return try await register(command)
    case "password.forgot":
      guard principal.caller != .anonymous else {
        return try await mailing(command) { try await send(command) }
      }
      // Send it anonymously. Otherwise the sender's export would show who owns the address.
      let request = try command.request(from: .anonymous, keyPrefix: "reset:")
      return try await mailing(command) { try await book.submit(request).get() }
    case "email.verify":
      guard command.text("password") != nil else { return try await send(command) }
      let mail = Token.hash(command.text("token") ?? "")
      return try await guessing(at: "mail " + mail, from: principal) { try await send(command) }
    case "login.open":
      if let token = try command.members.take(Self.idToken, as: String.self) {
        return try await signIn(command, with: token)
      }
      for field in ["provider", "nonce"] where command.text(field) != nil {
        throw Refusal.invalid("missing_field", "Field '\(field)' needs an 'idToken'.")
      }
      command.set("nonce", to: nil)
      return try await logIn(command)
    case "login.close":
      let isEverywhere = try command.members.take(Self.everywhere, as: Bool.self) == true
      command.set("token", to: isEverywhere ? nil : command.text("token") ?? principal.bearer?.token)
      return try await send(command)
    case "password.change":
      if try !hasPassword(principal) { try requireFreshLogin(of: principal) }
      command.set("token", to: principal.bearer?.token)
      return try await guessing(at: account, from: principal) { try await send(command) }
    case "email.change":
      if try !hasPassword(principal) { try requireFreshLogin(of: principal) }
      return try await guessing(at: account, from: principal) {
        try await mailing(command) { try await send(command) }
      }
    case "identity.link", "identity.unlink", "user.erase", "user.set-role":
      let password = try command.members.take(Self.confirmation, as: String.self)
      if try needsConfirming(command) { try await confirm(principal, by: password) }
      if let token = try command.members.take(Self.idToken, as: String.self) {
        try await identify(&command, by: token)
      }
      return try await send(command)
    case "device.register":
      command.set("login", to: principal.bearer?.token)
      return try await send(command)
    case "show.join":
      return try await guessing(at: "code " + account, from: principal) { try await send(command) }
    case "guest.join":
      try codes.check(command.text("code") ?? "", from: principal.address)
      return try await limits.charge([.init(.guest, principal.address)], if: Self.isNew) {
        try await send(command)
      }
    case "guest.register": return try await mailing(command) { try await send(command) }
    default: return try await send(command)
    }
  }

  /// Extra checks for the few queries whose access rule is not enough.
  var queryGuards: [String: Endpoint.QueryGuard] {
    [
      "invitation": { fields, principal in
        try codes.check(fields["code"]?.string ?? "", from: principal.address)
      },
      "users": { fields, principal in if fields["email"] != nil { try requireFreshLogin(of: principal) } },
    ]
  }

  private var codes: CodeGuesses { CodeGuesses(store: book.store, limits: limits) }

  private func send(_ command: CommandRequest, fromKnownDevice: Bool = false) async throws -> Outcome {
    try await send(command.request(), for: command.principal, fromKnownDevice: fromKnownDevice)
  }

  /// Sends any command. Password hashing is subject to the rate limits.
  func send(_ request: Request, for principal: Principal, fromKnownDevice: Bool = false) async throws
    -> Outcome
  {
    guard request.preparation != nil else { return try await book.submit(request).get() }
    // Slow work that involves no secret is not a guess, so it does not count against the limits on logins.
    guard request.mayHoldSecret else {
      return try await book.submit(offPool { try book.prepared(request) }).get()
    }
    let prepared = try await hashing(for: principal, onKnownDevice: fromKnownDevice) {
      try book.prepared(request)
    }
    return try await book.submit(prepared).get()
  }

  /// If the recipient's mail limit is reached, the account is created without sending mail. Otherwise a
  /// stranger could use up that limit to keep somebody from registering.
  private func register(_ command: CommandRequest) async throws -> Outcome {
    do {
      return try await mailing(command) { try await send(command) }
    } catch let throttled as Throttled where throttled.isBy(.recipient, .mailbox) {
      var command = command
      command.set("withholdMail", toJSON: true)
      return try await limits.charge([.init(.mail, command.principal.address)], if: Self.isNew) {
        try await send(command)
      }
    }
  }

  /// A device on which the user has logged in before has its own limit on guesses, which nobody else can use
  /// up (OWASP's device cookie). Past that limit, it is treated like any other device.
  private func logIn(_ command: CommandRequest) async throws -> Outcome {
    let login = command.text("login") ?? ""
    if let device = command.text("device"),
      let user = try book.store.read(
        as: Envelope(.anonymous), { try $0.user(withLogin: login, knownOn: device) })
    {
      do {
        return try await limits.charge(
          [.init(.device, "\(user) \(Token.hash(device))")], if: Self.isWrongGuess
        ) {
          try await send(command, fromKnownDevice: true)
        }
      } catch let throttled as Throttled where throttled.isBy(.device) {}
    }
    // Count by the login as typed. Counting by account would reveal which username an address belongs to.
    return try await guessing(at: "login " + login.caseless, from: command.principal) {
      try await send(command)
    }
  }

  /// Only the host may name an identity, so this command is sent as the operator, with verified fields.
  private func signIn(_ command: CommandRequest, with token: String) async throws -> Outcome {
    var command = command
    try await identify(&command, by: token)
    let request = try command.request(from: .operator, keyPrefix: "sign-in:")
    guard request.preparation == nil else {
      throw Refusal.invalid("bad_login", "Give either 'login' and 'password', or an 'idToken'.")
    }
    return try await book.submit(request).get()
  }

  private func identify(_ command: inout CommandRequest, by text: String) async throws {
    try limits.charge(.init(.login, command.principal.address))
    let token = try IDToken(text)
    let identity = try await providers.identity(
      provenBy: token, at: command.text("provider"), now: book.store.clock())
    try command.members.take(Self.nonce, as: String.self).map(token.check(nonce:))
    command.set("provider", to: identity.provider)
    command.set("subject", to: identity.subject)
    command.set("proof", toJSON: try token.proof.json())
  }

  // MARK: - Re-authentication

  /// A guest has no proof except their token. The command itself refuses a caller who may not act on another
  /// user.
  private func needsConfirming(_ command: CommandRequest) throws -> Bool {
    let isOwn = command.text("user").map { $0 == command.principal.caller.user?.rawValue } ?? true
    return try book.store.read(as: Envelope(command.principal.caller)) {
      try $0.isAdmin || (isOwn && command.endpoint.name != "user.set-role" && !$0.isGuest)
    }
  }

  private func hasPassword(_ principal: Principal) throws -> Bool {
    try book.store.read(as: Envelope(principal.caller)) { try $0.credentials.of($0.user()).hasPassword }
  }

  private func requireFreshLogin(of principal: Principal) throws {
    guard let issued = principal.bearer?.issued, book.store.clock() < issued.adding(seconds: freshSeconds)
    else {
      throw Refusal.forbidden("login_too_old", "This needs the 'password', or a recent login. Log in again.")
    }
  }

  private func confirm(_ principal: Principal, by password: String?) async throws {
    guard let password, let user = principal.caller.user else { return try requireFreshLogin(of: principal) }
    try await guessing(at: user.rawValue, from: principal) {
      guard try await hashing(for: principal, { try book.store.isPassword(password, of: user) }) else {
        throw Refusal.forbidden("wrong_password", "Field 'password' must be the present password.")
      }
    }
  }

  // MARK: - Limits

  /// Known devices are counted separately, since they may share an address with an attacker.
  private func hashing<Value: Sendable>(
    for principal: Principal, onKnownDevice: Bool = false, _ work: @escaping @Sendable () throws -> Value
  ) async throws -> Value {
    try limits.charge(
      onKnownDevice ? .init(.login, "known \(principal.address)") : .init(.login, principal.address))
    guard hashers.backlog < hashBacklogLimit else { throw Throttled.busy }
    return try await withTaskExecutorPreference(hashers) { @concurrent in try work() }
  }

  /// Counts wrong guesses. An attacker's address hits its limit long before the account's limit could lock
  /// the owner out.
  private func guessing<Value>(at secret: String, from principal: Principal, _ body: () async throws -> Value)
    async throws -> Value
  {
    try await limits.charge(
      [.init(.guess, "\(principal.address) \(secret)"), .init(.account, secret)], if: Self.isWrongGuess, body)
  }

  /// Counts mail whether or not the address has an account, so that the limits do not reveal accounts. Each
  /// command has its own count, so that exhausting one command leaves the others usable.
  private func mailing(_ command: CommandRequest, _ body: () async throws -> Outcome) async throws -> Outcome
  {
    // Most mail servers deliver `ada+1@` to `ada@`.
    let parts = (command.text("email") ?? "").caseless.split(separator: "@")
    let mailbox = "\(command.endpoint.name) \(parts.first?.prefix { $0 != "+" } ?? "")@\(parts.last ?? "")"
    let client = command.principal.address
    return try await limits.charge(
      [.init(.mail, client), .init(.recipient, "\(client) \(mailbox)"), .init(.mailbox, mailbox)],
      if: Self.isNew, body)
  }

  private static func isWrongGuess<Value>(_ result: Result<Value, any Error>) -> Bool {
    guard case .failure(let refusal as Refusal) = result else { return false }
    return ["wrong_login", "wrong_password", "unknown_code"].contains(refusal.reason)
  }

  private static func isNew(_ result: Result<Outcome, any Error>) -> Bool {
    (try? result.get().isDuplicate) == false
  }
}

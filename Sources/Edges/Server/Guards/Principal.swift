import Tallybook

/// Who a request comes from: a user, a display or nobody known, but never the operator.
struct Principal: Sendable {
  struct Bearer {
    let token: String
    let hash: String
    /// When the user logged in; nil for a display.
    var issued: Timestamp?
  }

  let caller: Caller
  let bearer: Bearer?
  /// The key for per-address limits.
  let address: IPAddress
  private var isGuest = false

  /// The key for per-user limits.
  var holder: String? { caller.user?.rawValue ?? bearer.map { "#" + $0.hash } }

  /// The key under which a request is scheduled and its memory is counted. For an anonymous caller it is the address.
  var party: String { holder ?? "@\(address)" }

  /// The key for the upload budget. Anybody can create guests, so guests are counted by address.
  var sender: String { isGuest ? "@\(address)" : party }

  init(_ request: HTTPRequest, from address: IPAddress, in reading: Reading) throws {
    self.address = address
    guard let header = request.headers["authorization"] else {
      (caller, bearer) = (.anonymous, nil)
      return
    }
    guard let token = header.withBytes(Self.bearerToken) else {
      throw Refusal(
        .unauthenticated, reason: "bad_authorization",
        message: "Header 'Authorization' must be 'Bearer TOKEN'.")
    }
    let hash = Token.hash(token)
    let context = reading.context(for: Envelope(.anonymous))
    guard let holder = try context.holder(ofTokenHash: hash) else { throw Refusal.loginEnded }
    isGuest = try holder.caller.user.map(context.guests.contains) ?? false
    (caller, bearer) = (holder.caller, Bearer(token: token, hash: hash, issued: holder.issued))
  }

  static func bearerToken(in header: Bytes) -> String? {
    let (scheme, space) = ("bearer ", UInt8(ascii: " "))
    let start = String(decoding: header.prefix(scheme.utf8.count), as: UTF8.self)
    let token = header.dropFirst(scheme.utf8.count).drop { $0 == space }
    guard start.lowercasedASCII == scheme, !token.isEmpty, !token.contains(space) else { return nil }
    return String(decoding: token, as: UTF8.self)
  }

  /// A function that authenticates the token again.
  var identify: QueryObserver.Identify? {
    guard let hash = bearer?.hash else { return nil }
    return { context in
      guard let holder = try context.holder(ofTokenHash: hash) else { throw Refusal.loginEnded }
      return holder.caller
    }
  }

  /// The user, for a route that only registered users may call. Guests are refused.
  func user(of route: String) throws -> UserID {
    guard let user = caller.user else {
      throw bearer == nil ? Refusal.loginRequired(for: route) : .notForDisplay
    }
    guard !isGuest else { throw Refusal.notForGuests }
    return user
  }
}

extension Context {
  fileprivate func holder(ofTokenHash hash: String) throws -> (caller: Caller, issued: Timestamp?)? {
    if has(.accounts), let login = try login(withTokenHash: hash) { return (.user(login.user), login.issued) }
    return try has(.shows) ? display(withTokenHash: hash).map { ($0, nil) } : nil
  }
}

extension HTTPRequest {
  /// The client's address. Each trusted proxy reports the previous hop, and hops before an untrusted one are
  /// ignored.
  func client(behind proxies: [IPAddress.Network]) -> IPAddress {
    guard !proxies.isEmpty else { return peer }
    var hops = headers["x-forwarded-for"]?.split { $0 == "," || $0 == " " } ?? []
    var client = peer
    while proxies.contains(where: { $0.contains(client) }),
      let earlier = hops.popLast().flatMap({ IPAddress(hop: $0) })
    {
      client = earlier
    }
    return client
  }
}

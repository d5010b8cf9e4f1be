import Tallybook

/// Who a request comes from: a user, a display or nobody known, but never the operator.
struct Visitor: Sendable {
  struct Bearer {
    let token: String
    let hash: String
    /// When the user logged in; nil for a display.
    var issued: Timestamp?
  }

  let caller: Caller
  let bearer: Bearer?
  /// What limits by address go by.
  let address: IPAddress

  /// What limits by user go by.
  var holder: String? { caller.user?.rawValue ?? bearer.map { "#" + $0.hash } }

  init(_ request: HTTPRequest, from address: IPAddress, in reading: Reading) throws {
    self.address = address
    guard let header = request.headers["authorization"] else {
      (caller, bearer) = (.anonymous, nil)
      return
    }
    let words = header.utf8.split(separator: UInt8(ascii: " ")).map { String(Substring($0)) }
    guard words.count == 2, words[0].lowercased() == "bearer" else {
      throw Refusal(
        .unauthenticated, reason: "bad_authorization",
        message: "Header 'Authorization' must be 'Bearer TOKEN'.")
    }
    let (token, hash) = (words[1], Token.hash(words[1]))
    guard let holder = try reading.context(for: Envelope(.anonymous)).holder(ofTokenHash: hash) else {
      throw Refusal.loginEnded
    }
    (caller, bearer) = (holder.caller, Bearer(token: token, hash: hash, issued: holder.issued))
  }

  /// Finds the caller from the token again.
  var identify: Viewer.Identify? {
    guard let hash = bearer?.hash else { return nil }
    return { context in
      guard let holder = try context.holder(ofTokenHash: hash) else { throw Refusal.loginEnded }
      return holder.caller
    }
  }

  /// The user, for a route that is for users alone.
  func user(of route: String) throws -> UserID {
    guard let user = caller.user else {
      throw bearer == nil ? Refusal.loginRequired(for: route) : .notForDisplay
    }
    return user
  }
}

extension Context {
  fileprivate func holder(ofTokenHash hash: String) throws -> (caller: Caller, issued: Timestamp?)? {
    try login(withTokenHash: hash).map { (.user($0.user), $0.issued) }
      ?? display(withTokenHash: hash).map { ($0, nil) }
  }
}

extension HTTPRequest {
  /// The client's address. Each trusted proxy vouches for the hop before it, and nothing further left counts.
  func client(behind proxies: [IPAddress.Network]) -> IPAddress {
    guard !proxies.isEmpty else { return peer }
    var hops = headers["x-forwarded-for"]?.split { $0 == "," || $0 == " " } ?? []
    var client = peer
    while proxies.contains(where: { $0.contains(client) }),
      let earlier = hops.popLast().flatMap({ IPAddress(String($0)) })
    {
      client = earlier
    }
    return client
  }
}

import TallybookFeatureKit

/// What a token allows.
package struct Grant: PackedRow {
  package let user: UserID
  let kind: TokenKind
  /// For a login, when the user authenticated. With an identity provider, that may be before the login was
  /// opened.
  package let issued: Timestamp
  let expires: Timestamp
  /// The address that the token was mailed to. Using the token verifies this address.
  var address: String?
}

/// The tokens that have been neither used nor revoked, keyed by their hashes.
struct Tokens: Projection {
  static let name = "tokens"
  static let version = 4

  private typealias UserTokenKey = Triple<UserID, TokenKind, Pair<Timestamp, String>>

  private var grants: Table<String, Grant>
  /// Each user's tokens by kind, then expiry and hash.
  private var holdings: KeySet<UserTokenKey>

  init(_ tables: inout Tables) {
    grants = tables.table("grants")
    holdings = tables.table("holdings")
  }

  static func fold(_ on: Folds<Tokens>) {
    on(LoginOpened.self) { view, event, stamp in
      let issued = min(event.authenticatedAt ?? stamp.recordedAt, stamp.recordedAt)
      let grant = Grant(user: event.user, kind: .login, issued: issued, expires: event.expires)
      if !stamp.isBlank { try view.issue(grant, hash: event.tokenHash, at: stamp.recordedAt) }
    }
    on(MailQueued.self) { view, event, stamp in
      let grant = Grant(
        user: event.user, kind: TokenKind(event.kind), issued: stamp.recordedAt, expires: event.expires,
        address: event.to)
      guard !stamp.isBlank, event.isAddressInUse != true else { return }
      try view.issue(grant, hash: Token.hash(event.token), at: stamp.recordedAt)
    }
    on(LoginClosed.self) { view, event, _ in
      guard let hash = event.tokenHash else { return try view.end(.under(event.user, .login)) }
      guard let grant = try view.grants.take(hash) else { return }
      try view.holdings.remove(Triple(grant.user, .login, Pair(grant.expires, hash)))
    }
    on(TokensRevoked.self) { view, _, _ in try view.end(.all) }
    on(UserBanned.self) { view, event, _ in try view.end(.under(event.user, .login)) }
    on(EmailClaimed.self) { view, event, _ in try view.end(.under(event.user, .verification)) }
    on(EmailVerified.self) { view, event, _ in try view.end(.under(event.user, .verification)) }
    on(PasswordSet.self) { view, event, _ in
      try view.end(.under(event.user, .login), except: event.keptLogin)
      try view.end(.under(event.user, .reset))
    }
  }

  mutating func erase(_ user: UserID) throws { try end(.under(user)) }

  /// Nil unless the token is of this kind and still valid.
  func grant(_ kind: TokenKind, for token: String, at time: Timestamp) throws -> Grant? {
    try grant(kind, hash: Token.hash(token), at: time)
  }

  func grant(_ kind: TokenKind, hash: String, at time: Timestamp) throws -> Grant? {
    guard let grant = try grants[hash], grant.kind == kind, time < grant.expires else { return nil }
    // Reject a token that was issued while the clock was far ahead, since it would outlast its term.
    return grant.expires.isFarAhead(of: kind.expiry(ifIssuedAt: time)) ? nil : grant
  }

  var isEmpty: Bool {
    get throws { try holdings.first(in: .all) == nil }
  }

  func hasLogins(_ user: UserID) throws -> Bool { try holdings.first(in: .under(user, .login)) != nil }

  func latestLoginHash(of user: UserID) throws -> String? {
    try holdings.last(in: .under(user, .login))?.key.third.second
  }

  /// Stores a token, and deletes the user's tokens of that kind that had already expired when the previous
  /// token was issued. So a single wrong reading of the clock deletes no valid token.
  private mutating func issue(_ grant: Grant, hash: String, at time: Timestamp) throws {
    if let newest = try holdings.last(in: .under(grant.user, grant.kind)),
      let issued = try grants[newest.key.third.second]?.issued
    {
      try end(.under(grant.user, grant.kind, from: nil, through: Pair(min(time, issued), "")))
    }
    try grants.put(grant, at: hash)
    try holdings.insert(Triple(grant.user, grant.kind, Pair(grant.expires, hash)))
  }

  private mutating func end(_ range: KeyRange<UserTokenKey>, except kept: String? = nil) throws {
    for (holding, _) in try holdings.rows(in: range) where holding.third.second != kept {
      try holdings.remove(holding)
      try grants.remove(holding.third.second)
    }
  }
}

extension Context {
  var tokens: Tokens { view() }
}

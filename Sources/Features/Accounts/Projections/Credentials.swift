import TallybookFeatureKit

/// An address that a user has given. Until the address is verified, other users may claim it too.
package struct AddressClaim: Row, Equatable {
  package var address: String
  /// Nil once the address is verified.
  var expires: Timestamp?
  /// Whether the address was verified by somebody known to have access to the account. If not, the account
  /// may be a stranger's, and the owner of the address may have confirmed the mail by mistake.
  var isProvedByHolder = false

  package var isVerified: Bool { expires == nil }
}

/// The ways in which a user can prove who they are.
package struct UserCredentials: Row, Equatable {
  /// The address that was verified last, or else the address that the user registered with.
  package var email: AddressClaim?
  /// The address that the user is changing to.
  package var pendingEmail: AddressClaim?
  var passwordHash: String?
  package var identities: [LinkedIdentity] = []

  package var hasPassword: Bool { passwordHash != nil }
}

/// Users' addresses, password hashes and linked identities.
package struct Credentials: Projection {
  package static let name = "credentials"
  package static let version = 2

  private var users: Table<UserID, UserCredentials>
  /// Each user's `email`, keyed by address, expiry and user. So the verified claim to an address sorts last,
  /// preceded by the latest unverified claim. Every claim is kept, so that no user's rows depend on another
  /// user's sealed address.
  private var claims: KeySet<Triple<String, Int, UserID>>
  private var identities: Table<String, UserID>

  package init(_ tables: inout Tables) {
    users = tables.table("users")
    claims = tables.table("claims")
    identities = tables.table("identities")
  }

  package static func fold(_ on: Folds<Credentials>) {
    on(EmailClaimed.self) { view, event, stamp in
      let claim = AddressClaim(address: event.email, expires: event.expires)
      try view.change(event.user, stamp) {
        if event.isChange { $0.pendingEmail = claim } else { $0.email = claim }
      }
    }
    on(EmailVerified.self) { view, event, stamp in
      try view.change(event.user, stamp) {
        // An address that is verified without ever being claimed was vouched for by the operator.
        let isByHolder = event.isByHolder ?? ($0.email == nil && $0.pendingEmail == nil)
        ($0.email, $0.pendingEmail) = (AddressClaim(address: event.email, isProvedByHolder: isByHolder), nil)
      }
    }
    on(PasswordSet.self) { view, event, stamp in
      // Whoever knew the old password may have begun the change of address.
      try view.change(event.user, stamp) { ($0.passwordHash, $0.pendingEmail) = (event.hash, nil) }
    }
    on(IdentityLinked.self) { view, event, stamp in
      let identity = LinkedIdentity(provider: event.provider, subject: event.subject)
      try view.change(event.user, stamp) { $0.identities.append(identity) }
    }
    on(IdentityUnlinked.self) { view, event, stamp in
      let key = LinkedIdentity(provider: event.provider, subject: event.subject).key
      try view.change(event.user, stamp) { $0.identities.removeAll { $0.key == key } }
    }
  }

  package mutating func erase(_ user: UserID) throws {
    if let credentials = try users.take(user) { try index(credentials, of: user, isHeld: false) }
  }

  package func of(_ user: UserID) throws -> UserCredentials { try users[user] ?? UserCredentials() }

  func user(with identity: LinkedIdentity) throws -> UserID? { try identities[identity.key] }

  /// Who has verified the address.
  func owner(of address: String) throws -> UserID? {
    try strongestClaim(to: address).flatMap { $0.second == .max ? $0.third : nil }
  }

  /// Whether somebody other than the user has verified the address.
  func isInUse(_ address: String, besides user: UserID) throws -> Bool {
    try owner(of: address) ?? user != user
  }

  /// The user who registered with the address last, even if their verification token has expired.
  func latestClaimant(of address: String) throws -> UserID? { try strongestClaim(to: address)?.third }

  /// A page of the users who have given the address, and whether each has verified it.
  package func page<Item: CBORCoded>(
    _ query: some PagedQuery, claiming address: String, item: (UserID, _ isVerified: Bool) throws -> Item
  ) throws -> ResultPage<Item> {
    let range = KeyRange<Triple<String, Int, UserID>>.under(EmailAddress.key(address))
    return try query.page(of: claims, in: range, descending: true, total: claims.count(in: range)) { key, _ in
      try item(key.third, key.second == .max)
    }
  }

  private func strongestClaim(to address: String) throws -> Triple<String, Int, UserID>? {
    try claims.last(in: .under(EmailAddress.key(address)))?.key
  }

  private mutating func change(_ user: UserID, _ stamp: Stamp, _ change: (inout UserCredentials) -> Void)
    throws
  {
    guard !stamp.isBlank else { return }
    var credentials = try of(user)
    try index(credentials, of: user, isHeld: false)
    change(&credentials)
    try index(credentials, of: user, isHeld: true)
    try users.put(credentials == UserCredentials() ? nil : credentials, at: user)
  }

  private mutating func index(_ credentials: UserCredentials, of user: UserID, isHeld: Bool) throws {
    if let claim = credentials.email {
      let key = Triple(EmailAddress.key(claim.address), claim.expires?.milliseconds ?? .max, user)
      try claims.put(isHeld ? Present() : nil, at: key)
    }
    for identity in credentials.identities { try identities.put(isHeld ? user : nil, at: identity.key) }
  }
}

extension LinkedIdentity {
  /// The form in which identities are compared: their exact bytes, hashed to fit into a key.
  var key: String { Digest(of: Pair(provider, subject).keyBytes).description }
}

extension Context {
  package var credentials: Credentials { view() }
}

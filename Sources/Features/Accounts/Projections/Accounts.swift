import TallybookFeatureKit

package struct Account: PackedRow, Equatable {
  package var username: String
  package var role = UserRole.member
  package var homeZone: Zone
  package var language: UserLanguage
  package var healthVisibility = HealthVisibility.friends
  package var focusVisibility = FocusVisibility.nobody
}

/// Every user's account, and which names are taken.
package struct Accounts: Projection {
  package static let name = "accounts"
  package static let version = 3

  private var accounts: Table<UserID, Account>
  private var usernames: Table<String, UserID>
  private var roles: Counter<UserRole>
  /// The users who chose UTC as their zone. A registration records UTC as the default too, so only an update counts.
  private var usersWhoChoseUTC: KeySet<UserID>

  package init(_ tables: inout Tables) {
    accounts = tables.owned("accounts")
    usernames = tables.table("usernames")
    roles = tables.table("roles")
    usersWhoChoseUTC = tables.owned("chose-utc")
  }

  package static func fold(_ on: Folds<Accounts>) {
    on(UserRegistered.self) { view, event, stamp in
      let account = Account(username: event.username, homeZone: event.homeZone, language: event.language)
      try view.accounts.put(account, at: event.user)
      try view.roles.add(1, to: account.role)
      if !stamp.isBlank { try view.usernames.put(event.user, at: Username.key(event.username)) }
    }
    on(UserRenamed.self) { view, event, stamp in
      guard !stamp.isBlank else { return }
      try view.usernames.remove(Username.key(view.username(of: event.user)))
      try view.usernames.put(event.user, at: Username.key(event.username))
      try view.accounts.update(event.user) { $0.username = event.username }
    }
    on(UserUpdated.self) { view, event, _ in
      try view.accounts.update(event.user) { $0.apply(event) }
      guard let change = event.homeZone else { return }
      if change.value == .utc {
        try view.usersWhoChoseUTC.insert(event.user)
      } else {
        try view.usersWhoChoseUTC.remove(event.user)
      }
    }
    on(UserRoleSet.self) { view, event, _ in
      try view.roles.add(-1, to: view.existing(event.user).role)
      try view.roles.add(1, to: event.role)
      try view.accounts.update(event.user) { $0.role = event.role }
    }
  }

  package mutating func erase(_ user: UserID) throws {
    let account = try existing(user)
    try usernames.remove(Username.key(account.username))
    try roles.add(-1, to: account.role)
  }

  package func existing(_ user: UserID) throws -> Account {
    guard let account = try accounts[user] else { throw Refusal.unknown(user) }
    return account
  }

  /// The home zone, or nil if the user has set none.
  package func chosenZone(of user: UserID) throws -> Zone? {
    let zone = try existing(user).homeZone
    return try zone != .utc || usersWhoChoseUTC.contains(user) ? zone : nil
  }

  /// Reads only the row's first property, since lists look up many usernames.
  package func username(of user: UserID) throws -> String {
    guard var row = try accounts.bytes(at: user).map({ ByteReader($0) }) else { throw Refusal.unknown(user) }
    return try row.property()
  }

  /// Reads only the row's first two properties.
  package func usernameAndRole(of user: UserID) throws -> (username: String, role: UserRole) {
    guard var row = try accounts.bytes(at: user).map({ ByteReader($0) }) else { throw Refusal.unknown(user) }
    return try (row.property(), row.property())
  }

  package func named(_ user: UserID) throws -> NamedUser {
    NamedUser(user: user, username: try username(of: user))
  }

  package func user(named username: String) throws -> UserID? { try usernames[Username.key(username)] }

  /// Visits every user, by id.
  package func visitAll(_ visit: (NamedUser) throws -> Void) throws {
    try accounts.scan(.all) { user, account in
      try visit(NamedUser(user: user, username: account.username))
      return true
    }
  }

  /// The number of users with this role, or of all users if `role` is nil.
  package func count(of role: UserRole? = nil) throws -> Int {
    try (role.map { [$0] } ?? UserRole.allCases).reduce(0) { try $0 + roles.sum($1) }
  }
}

extension Account {
  mutating func apply(_ update: UserUpdated) {
    if let change = update.homeZone { homeZone = change.value ?? .utc }
    if let change = update.language { language = change.value ?? .en }
    if let change = update.healthVisibility { healthVisibility = change.value ?? .friends }
    if let change = update.focusVisibility { focusVisibility = change.value ?? .nobody }
  }
}

extension Context {
  package var accounts: Accounts { view() }

  /// A user's current name. Look the name up when you read a row instead of storing it, so that your
  /// projection needs no fold for renaming or erasure.
  public func username(of user: UserID) throws -> String {
    try require(.accounts)
    return try accounts.username(of: user)
  }

  /// The zone that the request names, or else the user's home zone, or else UTC.
  package func zone(of user: UserID?) throws -> Zone {
    try requestedZone ?? user.flatMap { try has(.accounts) ? accounts.existing($0).homeZone : nil } ?? .utc
  }

  /// The date at `now`, in the zone that the request names, or else the user's home zone, or else UTC.
  public func today(for user: UserID?) throws -> LocalDate { try zone(of: user).date(at: now) }
}

import TallybookFeatureKit

/// Users in the order of their names, without case or accents, for listing and searching.
package struct UserDirectory: Projection {
  package static let name = "directory"
  package static let version = 1

  private struct Entry: Row {
    var name: String
    var role: UserRole
  }

  private var entries: Table<UserID, Entry>
  /// Keyed by list, name and user. Each user is in two lists: their role's, and the list of all users.
  private var lists: KeySet<Triple<String, String, UserID>>
  /// How many names begin with each prefix, so that a search finds its total without a scan.
  private var prefixes: Counter<Pair<String, UserRole>>

  package init(_ tables: inout Tables) {
    entries = tables.table("entries")
    lists = tables.table("lists")
    prefixes = tables.table("prefixes")
  }

  package static func fold(_ on: Folds<UserDirectory>) {
    on(UserRegistered.self) { view, event, _ in
      try view.index(event.user, Entry(name: searchKey(event.username), role: .member), by: 1)
    }
    on(UserRenamed.self) { view, event, _ in
      try view.change(event.user) { $0.name = searchKey(event.username) }
    }
    on(UserRoleSet.self) { view, event, _ in try view.change(event.user) { $0.role = event.role } }
  }

  package mutating func erase(_ user: UserID) throws {
    if let entry = try entries[user] { try index(user, entry, by: -1) }
  }

  /// A page of the users whose names begin with `search`.
  package func page<Item: CBORCoded>(
    _ query: some PagedQuery, search: String, role: UserRole?, item: (UserID) throws -> Item
  ) throws -> ResultPage<Item> {
    let prefix = Self.searchKey(search)
    let total = try (role.map { [$0] } ?? UserRole.allCases).reduce(0) {
      try $0 + prefixes.sum(Pair(prefix, $1))
    }
    let start = Self.list(of: role).keyBytes + KeyRange<String>.beginning(with: prefix).bytes.lower
    return try query.page(of: lists, in: KeyRange(ByteRange(prefix: start)), total: total) { key, _ in
      try item(key.third)
    }
  }

  private mutating func change(_ user: UserID, _ change: (inout Entry) -> Void) throws {
    guard var entry = try entries[user] else { return }
    try index(user, entry, by: -1)
    change(&entry)
    try index(user, entry, by: 1)
  }

  private mutating func index(_ user: UserID, _ entry: Entry, by step: Int) throws {
    try entries.put(step > 0 ? entry : nil, at: user)
    for role in [nil, entry.role] {
      try lists.put(step > 0 ? Present() : nil, at: Triple(Self.list(of: role), entry.name, user))
    }
    var prefix = ""
    try prefixes.add(step, to: Pair(prefix, entry.role))
    for scalar in entry.name.unicodeScalars {
      prefix.unicodeScalars.append(scalar)
      try prefixes.add(step, to: Pair(prefix, entry.role))
    }
  }

  private static func list(of role: UserRole?) -> String { role?.rawValue ?? "" }

  /// The name, shortened to fit into a key. Names with the same shortened form are listed by id.
  private static func searchKey(_ name: String) -> String {
    String(
      (name.utf8.allSatisfy { $0 > 0x20 && $0 < 0x80 } ? name.caseless : name.simplified).unicodeScalars
        .prefix(80))
  }
}

extension Context {
  package var directory: UserDirectory { view() }
}

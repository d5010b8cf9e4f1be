import TallybookFeatureKit

/// The members of groups, challenges or the like, and the order in which they joined.
package struct Memberships<ID: TableKey> {
  /// The position at which the user joined.
  private var byUser: Table<Pair<UserID, ID>, Int>
  private var byAge: Table<Pair<ID, Int>, UserID>

  package init(_ name: String, _ tables: inout Tables) {
    byUser = tables.table(name + ".by-user")
    byAge = tables.table(name + ".by-age")
  }

  package func contains(_ user: UserID, in id: ID) throws -> Bool { try byUser.contains(Pair(user, id)) }

  /// The ids of everything that the user has joined, in order of id.
  package func joined(by user: UserID) throws -> [ID] { try byUser.rows(in: .under(user)).map(\.key.second) }

  /// The members, the longest-standing first.
  package func bySeniority(in id: ID) throws -> [(user: UserID, since: Int)] {
    try byAge.rows(in: .under(id)).map { ($0.value, $0.key.second) }
  }

  /// The member who takes over from a founder: the longest-standing member who is not banned, or the
  /// longest-standing of all if every member is banned.
  package func heir(to founder: UserID, in id: ID, _ context: Context) throws -> UserID? {
    var heir: UserID?
    try byAge.scan(.under(id)) { _, member in
      guard member != founder else { return true }
      let isBanned = try context.bans.contains(member)
      if heir == nil || !isBanned { heir = member }
      return isBanned
    }
    return heir
  }

  package mutating func add(_ user: UserID, to id: ID, _ stamp: Stamp) throws {
    try byUser.put(stamp.position, at: Pair(user, id))
    try byAge.put(user, at: Pair(id, stamp.position))
  }

  package mutating func remove(_ user: UserID, from id: ID) throws {
    if let since = try byUser.take(Pair(user, id)) { try byAge.remove(Pair(id, since)) }
  }

  package mutating func removeAll(from id: ID) throws {
    for member in try bySeniority(in: id) { try remove(member.user, from: id) }
  }

  package mutating func erase(_ user: UserID) throws {
    for id in try joined(by: user) { try remove(user, from: id) }
  }
}

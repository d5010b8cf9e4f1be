import TallybookEngine

/// The users under one kind of sanction, and when it ends for each.
struct SanctionList {
  /// The end of a sanction that has none.
  static let never = Timestamp.supported.upperBound

  private(set) var ends: Table<UserID, Timestamp>
  private var byEnd: KeySet<Pair<Timestamp, UserID>>

  init(_ name: String, _ tables: inout Tables) {
    ends = tables.table(name)
    byEnd = tables.table(name + ".by-end")
  }

  /// When the user's sanction ends, if they are under one at this time.
  func end(for user: UserID, at time: @autoclosure () -> Timestamp) throws -> Timestamp? {
    try ends[user].flatMap { time() < $0 ? $0 : nil }
  }

  func inForce(at time: Timestamp) throws -> [Pair<Timestamp, UserID>] {
    try byEnd.rows(in: .firstParts(from: time.adding(milliseconds: 1))).map(\.key)
  }

  func expired(at time: Timestamp) throws -> [UserID] {
    try byEnd.rows(in: .firstParts(through: time)).map(\.key.second)
  }

  mutating func set(_ end: Timestamp?, for user: UserID) throws {
    if let old = try ends[user] { try byEnd.remove(Pair(old, user)) }
    try ends.put(end, at: user)
    if let end { try byEnd.insert(Pair(end, user)) }
  }
}

/// Who is muted, and who is banned.
package struct Sanctions: Projection {
  package static let name = "sanctions"
  package static let version = 1

  private(set) var mutes: SanctionList
  private(set) var bans: SanctionList

  package init(_ tables: inout Tables) {
    mutes = SanctionList("mutes", &tables)
    bans = SanctionList("bans", &tables)
  }

  package static func fold(_ on: Folds<Sanctions>) {
    on(UserMuted.self) { view, event, _ in try view.mutes.set(event.until, for: event.user) }
    on(UserUnmuted.self) { view, event, _ in try view.mutes.set(nil, for: event.user) }
    on(UserBanned.self) { view, event, _ in
      try view.bans.set(event.until ?? SanctionList.never, for: event.user)
    }
    on(UserUnbanned.self) { view, event, _ in try view.bans.set(nil, for: event.user) }
  }

  package mutating func erase(_ user: UserID) throws {
    try mutes.set(nil, for: user)
    try bans.set(nil, for: user)
  }

  /// The users whom boards, raffles and screens leave out. A ban that has run out counts until the next tick.
  package var bannedUsers: Set<UserID> {
    get throws { Set(try bans.ends.rows(in: .all).map(\.key)) }
  }

  /// Whether the user is one of `bannedUsers`.
  package func isBanned(_ user: UserID) throws -> Bool { try bans.ends.contains(user) }
}

extension Context {
  package var sanctions: Sanctions { view() }

  /// Refuses a muted caller. Every command calls it before it publishes a text of theirs.
  public func checkNotMuted() throws {
    guard let user = caller.user, let end = try sanctions.mutes.end(for: user, at: now) else { return }
    throw Refusal.forbidden("muted", "Staff have muted you until \(end).")
  }

  /// Why the user may do nothing at this time, if they are banned.
  func ban(of user: UserID) throws -> Refusal? {
    try sanctions.bans.end(for: user, at: now).map { end in
      .forbidden("banned", "Staff have banned you\(end == SanctionList.never ? "" : " until \(end)").")
    }
  }
}

import TallybookFeatureKit

/// The users under one kind of sanction, and when it ends for each.
struct SanctionList {
  /// The end time stored for a permanent sanction.
  static let never = Timestamp.supported.upperBound

  private(set) var ends: Table<UserID, Timestamp>
  private var byEnd: KeySet<Pair<Timestamp, UserID>>

  init(_ tables: inout Tables) {
    ends = tables.table("ends")
    byEnd = tables.table("by-end")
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

/// Who may not publish text, and until when.
struct Mutes: Projection {
  static let name = "mutes"
  static let version = 2

  private(set) var list: SanctionList

  init(_ tables: inout Tables) { list = SanctionList(&tables) }

  static func fold(_ on: Folds<Mutes>) {
    on(UserMuted.self) { mutes, event, _ in try mutes.list.set(event.until, for: event.user) }
    on(UserUnmuted.self) { mutes, event, _ in try mutes.list.set(nil, for: event.user) }
  }

  mutating func erase(_ user: UserID) throws { try list.set(nil, for: user) }
}

/// Who is banned, and until when.
package struct Bans: Projection {
  package static let name = "bans"
  package static let version = 1

  private(set) var list: SanctionList

  package init(_ tables: inout Tables) { list = SanctionList(&tables) }

  package static func fold(_ on: Folds<Bans>) {
    on(UserBanned.self) { bans, event, _ in
      try bans.list.set(event.until ?? SanctionList.never, for: event.user)
    }
    on(UserUnbanned.self) { bans, event, _ in try bans.list.set(nil, for: event.user) }
  }

  package mutating func erase(_ user: UserID) throws { try list.set(nil, for: user) }

  /// The banned users, whom boards, raffles and screens leave out. An expired ban counts until the next tick.
  package var users: Set<UserID> {
    get throws { Set(try list.ends.rows(in: .all).map(\.key)) }
  }

  /// Whether the user is one of `users`.
  package func contains(_ user: UserID) throws -> Bool { try list.ends.contains(user) }
}

extension Context {
  var mutes: Mutes { view() }
  package var bans: Bans { view() }

  /// Refuses a muted caller. Every command calls this before it publishes the caller's text.
  public func checkNotMuted() throws {
    guard let user = caller.user, has(.accounts), let end = try mutes.list.end(for: user, at: now) else {
      return
    }
    throw Refusal.forbidden("muted", "Staff have muted you until \(end).")
  }

  /// The refusal for a user who is banned at this time; nil for any other user.
  func ban(of user: UserID) throws -> Refusal? {
    try bans.list.end(for: user, at: now).map { end in
      .forbidden("banned", "Staff have banned you\(end == SanctionList.never ? "" : " until \(end)").")
    }
  }
}

extension UserBanned {
  package static var suspension: Suspension<Self>? { Suspension(true) { $0.user } }
}

extension UserUnbanned {
  package static var suspension: Suspension<Self>? { Suspension(false) { $0.user } }
}

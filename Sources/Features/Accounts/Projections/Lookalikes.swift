import TallybookFeatureKit

/// Finds users by the appearance of their names, including names that they gave up recently.
struct Lookalikes: Projection {
  static let name = "lookalikes"
  static let version = 1

  /// A name that was held for fewer minutes is freed at once, so that renaming cannot reserve names that
  /// nobody knew.
  private static let minutesUntilKnown = 60
  private static let daysReserved = 30

  /// The skeletons are stored because an erasure must find them, and a later version of Unicode may compute
  /// different ones.
  private struct Names: Row {
    var present: [String]
    var since: Timestamp
    var former: [String] = []
    var reservedUntil: Timestamp?
  }

  private var names: Table<UserID, Names>
  /// By skeleton and user. A log may hold names that look alike, so a skeleton may have several users.
  private var holders: KeySet<Pair<String, UserID>>

  init(_ tables: inout Tables) {
    names = tables.table("names")
    holders = tables.table("holders")
  }

  static func fold(_ on: Folds<Lookalikes>) {
    on(UserRegistered.self) { view, event, stamp in
      guard !stamp.isBlank else { return }
      try view.add(
        Names(present: Username.skeletons(event.username), since: stamp.recordedAt), of: event.user)
    }
    on(UserRenamed.self) { view, event, stamp in
      let skeletons = try Username.skeletons(event.username)
      guard !stamp.isBlank, var names = try view.remove(event.user) else { return }
      if Set(skeletons).isDisjoint(with: names.present) {
        if stamp.recordedAt >= names.since.adding(minutes: minutesUntilKnown) {
          (names.former, names.reservedUntil) = (names.present, stamp.recordedAt.adding(days: daysReserved))
        }
        names.since = stamp.recordedAt
      }
      names.present = skeletons
      try view.add(names, of: event.user)
    }
  }

  mutating func erase(_ user: UserID) throws { _ = try remove(user) }

  /// The users whose name looks like this one, and those for whom such a name is reserved at this time.
  func users(resembling name: String, at time: Timestamp) throws -> Set<UserID> {
    var users: Set<UserID> = []
    for skeleton in try Username.skeletons(name) {
      for (key, _) in try holders.rows(in: .under(skeleton)) {
        guard let names = try names[key.second] else { continue }
        let isReserved = names.reservedUntil.map { time < $0 } ?? false
        if isReserved || names.present.contains(skeleton) { users.insert(key.second) }
      }
    }
    return users
  }

  private mutating func add(_ added: Names, of user: UserID) throws {
    try names.put(added, at: user)
    for skeleton in added.present + added.former { try holders.insert(Pair(skeleton, user)) }
  }

  private mutating func remove(_ user: UserID) throws -> Names? {
    guard let removed = try names.take(user) else { return nil }
    for skeleton in removed.present + removed.former { try holders.remove(Pair(skeleton, user)) }
    return removed
  }
}

extension Context {
  var lookalikes: Lookalikes { view() }
}

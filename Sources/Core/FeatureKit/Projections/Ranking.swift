/// Users' scores in groups. Only some of the users are listed in public.
///
/// Each user's standings are in either the listed or the unlisted table, so a change of score writes only one
/// table.
package struct Ranking<Group: TableKey> {
  /// Why a user is not listed.
  struct Exclusions: OptionSet {
    static var hidden: Self { Self(rawValue: 1) }
    static var suspended: Self { Self(rawValue: 2) }

    let rawValue: Int
  }

  private var listed: RankedTable<Group>
  private var unlisted: RankedTable<Group>
  /// Only users whose exclusions differ from the default have a row.
  private var exclusions: Table<UserID, Int>
  private let defaultExclusions: Exclusions

  /// - Parameter isOptIn: Whether users are hidden until they ask to be listed.
  package init(_ name: @autoclosure () -> String, isOptIn: Bool = false, _ tables: inout Tables) {
    exclusions = tables.owned(name() + ".exclusions") { user, isSuspended, tables in
      var ranking = Ranking("", isOptIn: isOptIn, &tables)
      try ranking.set(.suspended, to: isSuspended, for: user)
    }
    listed = tables.ranked(name())
    unlisted = tables.ranked(name() + ".unlisted")
    defaultExclusions = isOptIn ? .hidden : []
  }

  package func everyone(in group: Group) -> RankedList { listed.list(group, with: unlisted) }

  /// The public ranking.
  package func listed(in group: Group) -> RankedList { listed.list(group) }

  /// The whole ranking for the operator, and the public one for everybody else.
  package func visible(in group: Group, to context: Context) throws -> RankedList {
    try context.fact { $0.caller == .operator } ? everyone(in: group) : listed(in: group)
  }

  package func isListed(_ user: UserID) throws -> Bool { try exclusions(of: user).isEmpty }

  package func isSuspended(_ user: UserID) throws -> Bool { try exclusions(of: user).contains(.suspended) }

  package func standing(of user: UserID, in group: Group) throws -> Standing? {
    try (isListed(user) ? listed : unlisted).standing(of: user.rawValue, in: group)
  }

  /// Changes a user's score in each of these groups at `moment`. A score of zero is removed from the ranking.
  package mutating func add(_ change: Int, to user: UserID, in groups: Group?..., at moment: Int) throws {
    var table = try isListed(user) ? listed : unlisted
    for case let group? in groups { try table.add(change, to: user.rawValue, in: group, at: moment) }
  }

  package mutating func remove(_ user: UserID, from group: Group) throws {
    var table = try isListed(user) ? listed : unlisted
    try table.remove(user.rawValue, from: group)
  }

  /// Applies the user's own choice to be hidden or listed.
  package mutating func setHidden(_ isHidden: Bool, for user: UserID) throws {
    try set(.hidden, to: isHidden, for: user)
  }

  private func exclusions(of user: UserID) throws -> Exclusions {
    try exclusions[user].map(Exclusions.init) ?? defaultExclusions
  }

  private mutating func set(_ exclusion: Exclusions, to applies: Bool, for user: UserID) throws {
    let old = try exclusions(of: user)
    let new = applies ? old.union(exclusion) : old.subtracting(exclusion)
    try exclusions.put(new == defaultExclusions ? nil : new.rawValue, at: user)
    if old.isEmpty, !new.isEmpty { try listed.move(user.rawValue, to: &unlisted) }
    if !old.isEmpty, new.isEmpty { try unlisted.move(user.rawValue, to: &listed) }
  }
}

extension RankedEntry {
  package var user: UserID { UserID(place.member) }
}

extension RankedList {
  package func cursor(at place: RankedPlace) -> PageCursor { PageCursor(bytes: key(of: place)) }

  package func place(at cursor: PageCursor) throws -> RankedPlace {
    guard let place = place(withKey: cursor.bytes) else { throw Refusal.badCursor }
    return place
  }
}

/// How an event removes a user from the public part of every `Ranking`, in any projection, or lists the user
/// again.
package struct Suspension<Event>: Sendable {
  let isSuspended: Bool
  let user: @Sendable (Event) -> UserID

  package init(_ isSuspended: Bool, of user: @escaping @Sendable (Event) -> UserID) {
    (self.isSuspended, self.user) = (isSuspended, user)
  }
}

/// Users' scores in groups, of which only some are listed in public. As a `Ranked`, it holds every user.
///
/// Each user's standings lie in one of two tables, so a change of score costs no more than in a single table.
package struct Ranking<Group: TableKey>: Ranked {
  /// Why a user is not listed.
  struct Exclusions: OptionSet {
    static var hidden: Self { Self(rawValue: 1) }
    static var suspended: Self { Self(rawValue: 2) }

    let rawValue: Int
  }

  /// The public ranking.
  package private(set) var listed: RankedTable<Group, UserID>
  private var unlisted: RankedTable<Group, UserID>
  /// Only the users whose exclusions are not the default ones have a row.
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

  /// The whole ranking for the operator, and the public one for everybody else.
  package func visible(in context: Context) throws -> any Ranked<Group, UserID> {
    try context.fact { $0.caller == .operator } ? self : listed
  }

  package func isListed(_ user: UserID) throws -> Bool { try exclusions(of: user).isEmpty }

  package func isSuspended(_ user: UserID) throws -> Bool { try exclusions(of: user).contains(.suspended) }

  package func count(in group: Group) throws -> Int {
    try listed.count(in: group) + unlisted.count(in: group)
  }

  package func count(above score: Int, in group: Group) throws -> Int {
    try listed.count(above: score, in: group) + unlisted.count(above: score, in: group)
  }

  package func standing(of user: UserID, in group: Group) throws -> Standing? {
    try (isListed(user) ? listed : unlisted).standing(of: user, in: group)
  }

  package func places(in range: KeyRange<RankedPlace<Group, UserID>>, descending: Bool, limit: Int) throws
    -> [RankedPlace<Group, UserID>]
  {
    let both = try [listed, unlisted].flatMap {
      try $0.places(in: range, descending: descending, limit: limit)
    }
    return both.map { (place: $0, key: $0.keyBytes) }
      .sorted { $0.key.lexicographicallyPrecedes($1.key) != descending }.prefix(limit).map(\.place)
  }

  /// Changes a user's score in each of these groups at `moment`. A score of zero is off the ranking.
  package mutating func add(_ change: Int, to user: UserID, in groups: Group?..., at moment: Int) throws {
    var table = try isListed(user) ? listed : unlisted
    for case let group? in groups { try table.add(change, to: user, in: group, at: moment) }
  }

  package mutating func remove(_ user: UserID, from group: Group) throws {
    var table = try isListed(user) ? listed : unlisted
    try table.remove(user, from: group)
  }

  /// Follows the user's own choice.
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
    if old.isEmpty, !new.isEmpty { try listed.move(user, to: &unlisted) }
    if !old.isEmpty, new.isEmpty { try unlisted.move(user, to: &listed) }
  }
}

/// An event that takes a user off the public part of every `Ranking`, in any projection, or puts them back.
package protocol Suspension: Foldable {
  static var suspends: Bool { get }
  var user: UserID { get }
}

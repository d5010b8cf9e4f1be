import TallybookCoding

/// Scores of members in groups. A change, a rank and the start of a page each take O(log n), however many tie.
@usableFromInline
package struct RankedTable<Group: TableKey, Member: TableKey>: Ranked {
  @usableFromInline let standings: Standings

  package init(standings: TableID, order: TableID, counts: TableID, in transaction: Transaction) {
    self.standings = Standings(
      members: standings, order: order, counts: ScoreCounts(table: counts, transaction: transaction))
  }

  private var order: KeySet<RankedPlace<Group, Member>> { Table(standings.order, in: standings.transaction) }

  package func standing(of member: Member, in group: Group) throws -> Standing? {
    try standings.standing(at: standings.key(member, group))
  }

  package func count(in group: Group) throws -> Int {
    try standings.counts.total(in: standings.key(0, group).group)
  }

  package func count(above score: Int, in group: Group) throws -> Int {
    try standings.counts.count(above: score, in: standings.key(0, group).group)
  }

  package func places(in range: KeyRange<RankedPlace<Group, Member>>, descending: Bool, limit: Int) throws
    -> [RankedPlace<Group, Member>]
  {
    try order.rows(in: range, descending: descending, limit: limit).map(\.key)
  }

  /// Changes a score by `change` at `moment`. A score of zero is off the table.
  @inlinable
  package mutating func add(_ change: Int, to member: Member, in group: Group, at moment: Int) throws {
    if change != 0 { try standings.add(change, at: standings.key(member, group), moment: moment) }
  }

  package mutating func remove(_ member: Member, from group: Group) throws {
    try standings.remove(at: standings.key(member, group))
  }

  /// Takes a member out of every group.
  package mutating func remove(_ member: Member) throws {
    for group in try groups(of: member) { try remove(member, from: group) }
  }

  /// Moves all of a member's standings to another table, where they stand as long as they have here.
  package mutating func move(_ member: Member, to other: inout Self) throws {
    for group in try groups(of: member) {
      guard let standing = try standing(of: member, in: group) else { continue }
      try remove(member, from: group)
      try other.add(standing.score, to: member, in: group, at: standing.since)
    }
  }

  private func groups(of member: Member) throws -> [Group] {
    try Table<Pair<Member, Group>, Blob>(standings.members, in: standings.transaction).rows(
      in: .under(member)
    )
    .map(\.key.second)
  }
}

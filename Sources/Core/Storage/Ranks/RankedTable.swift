import TallybookCoding

/// Scores of members in groups. A change, a rank and the start of a page each take O(log n), however many tie.
@usableFromInline
package struct RankedTable<Group: TableKey> {
  @usableFromInline let standings: Standings

  package init(standings: TableID, order: TableID, counts: TableID, in transaction: Transaction) {
    self.standings = Standings(
      members: standings, order: order, counts: ScoreCounts(table: counts, transaction: transaction))
  }

  package func list(_ group: Group) -> RankedList { RankedList(tables: [standings], group: group.keyBytes) }

  /// The group's members in this table and another.
  package func list(_ group: Group, with other: Self) -> RankedList {
    RankedList(tables: [standings, other.standings], group: group.keyBytes)
  }

  package func standing(of member: String, in group: Group) throws -> Standing? {
    try standings.standing(at: standings.key(member, group: group.write(key:)))
  }

  /// Changes a score by `change` at `moment`. A score of zero is off the table.
  @inlinable
  package mutating func add(_ change: Int, to member: String, in group: Group, at moment: Int) throws {
    if change != 0 {
      try standings.add(change, at: standings.key(member, group: group.write(key:)), moment: moment)
    }
  }

  package mutating func remove(_ member: String, from group: Group) throws {
    try standings.remove(at: standings.key(member, group: group.write(key:)))
  }

  /// Takes a member out of every group.
  package mutating func remove(_ member: String) throws {
    for group in try groups(of: member) { try remove(member, from: group) }
  }

  /// Moves all of a member's standings to another table, where they stand as long as they have here.
  package mutating func move(_ member: String, to other: inout Self) throws {
    for group in try groups(of: member) {
      guard let standing = try standing(of: member, in: group) else { continue }
      try remove(member, from: group)
      try other.add(standing.score, to: member, in: group, at: standing.since)
    }
  }

  private func groups(of member: String) throws -> [Group] {
    try Table<Pair<String, Group>, Blob>(standings.members, in: standings.transaction).rows(
      in: .under(member)
    ).map { $0.key.second }
  }
}

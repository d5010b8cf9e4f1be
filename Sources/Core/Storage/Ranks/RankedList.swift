import TallybookCoding

/// Where a member stands in a group. Its key sorts as the group is listed.
package struct RankedPlace: TableKey {
  package let score: Int
  /// When the score last changed.
  package let since: Int
  package var member: String

  init(score: Int, since: Int, member: String) {
    (self.score, self.since, self.member) = (score, since, member)
  }

  package init(key reader: inout ByteReader) throws {
    try self.init(
      score: Descending(key: &reader).value, since: Int(key: &reader), member: String(key: &reader))
  }

  package func write(key writer: inout ByteWriter) {
    Descending(score).write(key: &writer)
    since.write(key: &writer)
    member.write(key: &writer)
  }

  package func precedes(_ other: RankedPlace) -> Bool {
    (other.score, since, member) < (score, other.since, other.member)
  }
}

package struct RankedEntry {
  package let rank: Int
  package let place: RankedPlace

  package var score: Int { place.score }
}

/// The members of one group in the order of their scores, highest first. Equal scores share a rank, and the one that
/// has stood longer is listed first.
package struct RankedList {
  /// They share no member.
  let tables: [Standings]
  /// The group's key.
  let group: [UInt8]

  package func count() throws -> Int { try sum { try $0.total(in: $1) } }

  /// The rank of whoever has this score.
  package func rank(of score: Int) throws -> Int { try sum { try $0.count(above: score, in: $1) } + 1 }

  package func place(of member: String) throws -> RankedPlace? {
    for table in tables {
      guard let standing = try table.standing(at: table.key(member) { $0.append(group) }) else { continue }
      return RankedPlace(score: standing.score, since: standing.since, member: member)
    }
    return nil
  }

  /// Those of `members` who have a score, ranked among themselves.
  package func entries(among members: [String]) throws -> [RankedEntry] {
    var entries: [RankedEntry] = []
    for place in try members.compactMap(place(of:)).sorted(by: { $0.precedes($1) }) {
      let tie = entries.last.flatMap { $0.score == place.score ? $0.rank : nil }
      entries.append(RankedEntry(rank: tie ?? entries.count + 1, place: place))
    }
    return entries
  }

  /// Up to `limit` entries from the top, or from after a place.
  package func entries(after start: RankedPlace? = nil, limit: Int) throws -> [RankedEntry] {
    let places = try places(after: start, limit: limit)
    var entries: [RankedEntry] = []
    entries.reserveCapacity(places.count)
    // How many are listed before the next entry. Unknown while the page is inside a tie that it did not begin.
    var ahead = start == nil ? 0 : nil
    for place in places {
      if let previous = entries.last, previous.score == place.score {
        entries.append(RankedEntry(rank: previous.rank, place: place))
      } else {
        let rank = try ahead.map { $0 + 1 } ?? rank(of: place.score)
        if !entries.isEmpty { ahead = rank - 1 }
        entries.append(RankedEntry(rank: rank, place: place))
      }
      ahead = ahead.map { $0 + 1 }
    }
    return entries
  }

  /// Up to `limit` entries with `centre` in their middle, or as near to it as the ends allow.
  package func entries(around centre: RankedPlace, limit: Int) throws -> [RankedEntry] {
    let wanted = try limit - 1 - places(after: centre, limit: limit / 2).count
    let above = try places(after: centre, descending: true, limit: wanted + 1)
    return try entries(after: above.count > wanted ? above.last : nil, limit: limit)
  }

  package func places(after start: RankedPlace?, descending: Bool = false, limit: Int) throws -> [RankedPlace]
  {
    let all = ByteRange(prefix: group)
    return try places(
      in: start.map { all.resumed(after: key(of: $0), descending: descending) } ?? all, descending,
      limit: limit)
  }

  /// The places with the same score and moment.
  package func ties(with place: RankedPlace) throws -> [RankedPlace] {
    try places(
      in: ByteRange(prefix: group + Pair(Descending(place.score), place.since).keyBytes), false, limit: .max)
  }

  /// Names a place together with its group.
  package func key(of place: RankedPlace) -> [UInt8] { group + place.keyBytes }

  /// Nil unless it is what `key(of:)` gives for some place.
  package func place(withKey key: [UInt8]) -> RankedPlace? {
    let place = try? key.dropFirst(group.count).withUnsafeBytes { try RankedPlace(key: $0) }
    return place.flatMap { self.key(of: $0) == key ? $0 : nil }
  }

  private func places(in range: ByteRange, _ descending: Bool, limit: Int) throws -> [RankedPlace] {
    var places: [RankedPlace] = []
    places.reserveCapacity(min(limit, 128))
    for table in tables where limit > 0 {
      let start = places.count
      try table.transaction.scan(table.order, in: range, descending: descending) { key, _ in
        places.append(try RankedPlace(key: Bytes(rebasing: key[group.count...])))
        return places.count - start < limit
      }
    }
    return tables.count == 1 ? places : Array(places.sorted { $0.precedes($1) != descending }.prefix(limit))
  }

  private func sum(_ count: (ScoreCounts, Bytes) throws -> Int) throws -> Int {
    try group.withUnsafeBytes { group in try tables.reduce(0) { try $0 + count($1.counts, group) } }
  }
}

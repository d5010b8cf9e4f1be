import TallybookCoding

/// Members of groups in the order of their scores, highest first. Equal scores share a rank, and the one that has
/// stood longer is listed first.
package protocol Ranked<Group, Member> {
  associatedtype Group: TableKey
  associatedtype Member: TableKey

  func count(in group: Group) throws -> Int
  func count(above score: Int, in group: Group) throws -> Int
  func standing(of member: Member, in group: Group) throws -> Standing?
  func places(in range: KeyRange<RankedPlace<Group, Member>>, descending: Bool, limit: Int) throws
    -> [RankedPlace<Group, Member>]
}

/// Where a member stands in the order of all groups: the group, the score, when it last changed, and the member.
package typealias RankedPlace<Group: TableKey, Member: TableKey> = Triple<
  Group, Descending, Pair<Int, Member>
>

package struct RankedEntry<Group: TableKey, Member: TableKey> {
  package let rank: Int
  package let place: RankedPlace<Group, Member>

  package var member: Member { place.third.second }
  package var score: Int { place.second.value }
}

extension Ranked {
  package typealias Place = RankedPlace<Group, Member>
  package typealias Entry = RankedEntry<Group, Member>

  /// The rank of whoever has this score.
  package func rank(of score: Int, in group: Group) throws -> Int { try count(above: score, in: group) + 1 }

  package func place(of member: Member, in group: Group) throws -> Place? {
    try standing(of: member, in: group).map { Triple(group, Descending($0.score), Pair($0.since, member)) }
  }

  /// Those of `members` who have a score, ranked among themselves.
  package func entries(among members: [Member], in group: Group) throws -> [Entry] {
    let places = try members.compactMap { try place(of: $0, in: group) }.map {
      (place: $0, bytes: $0.keyBytes)
    }
    var entries: [Entry] = []
    for (place, _) in places.sorted(by: { $0.bytes.lexicographicallyPrecedes($1.bytes) }) {
      let tie = entries.last.flatMap { $0.score == place.second.value ? $0.rank : nil }
      entries.append(Entry(rank: tie ?? entries.count + 1, place: place))
    }
    return entries
  }

  /// Up to `limit` entries from the top, or from after a place.
  package func entries(in group: Group, after start: Place? = nil, limit: Int) throws -> [Entry] {
    let all = KeyRange<Place>.under(group)
    var entries: [Entry] = []
    // How many are listed before the next entry. Unknown while the page is inside a tie that it did not begin.
    var ahead = start == nil ? 0 : nil
    for place in try places(in: start.map { all.resumed(after: $0) } ?? all, descending: false, limit: limit)
    {
      if let previous = entries.last, previous.score == place.second.value {
        entries.append(Entry(rank: previous.rank, place: place))
      } else {
        let rank = try ahead.map { $0 + 1 } ?? rank(of: place.second.value, in: group)
        if !entries.isEmpty { ahead = rank - 1 }
        entries.append(Entry(rank: rank, place: place))
      }
      ahead = ahead.map { $0 + 1 }
    }
    return entries
  }

  /// Up to `limit` entries with `centre` in their middle, or as near to it as the ends allow.
  package func entries(in group: Group, around centre: Place, limit: Int) throws -> [Entry] {
    let all = KeyRange<Place>.under(group)
    let below = try places(in: all.resumed(after: centre), descending: false, limit: limit / 2).count
    let wanted = limit - 1 - below
    let above = try places(
      in: all.resumed(after: centre, descending: true), descending: true, limit: wanted + 1)
    return try entries(in: group, after: above.count > wanted ? above.last : nil, limit: limit)
  }
}

import TallybookAccounts
import TallybookFeatureKit

/// Makes pages of a ranking in which some users are anonymous, in the rows and in the cursor.
package struct RankingPager<Group: TableKey> {
  package typealias Entry = RankedEntry<Group, UserID>
  package typealias Place = RankedPlace<Group, UserID>

  private let ranks: any Ranked<Group, UserID>
  private let group: Group
  private let anonymous: Set<UserID>

  package init(_ ranks: any Ranked<Group, UserID>, in group: Group, anonymous: Set<UserID>) {
    self.ranks = ranks
    self.group = group
    self.anonymous = anonymous
  }

  /// The page after a cursor, or else the one around a place, or else the first.
  /// `item` is given no user for an anonymous row.
  package func page<Item>(
    _ query: some PagedQuery, around centre: Place? = nil, in context: Context,
    item: (Entry, NamedUser?) throws -> Item
  ) throws -> ResultPage<Item> {
    let entries: [Entry] =
      if query.after == nil, let centre {
        try ranks.entries(in: group, around: centre, limit: query.limitOrDefault)
      } else {
        try ranks.entries(in: group, after: query.after.map(place(at:)), limit: query.limitOrDefault)
      }
    let last = try entries.last.flatMap { try hasRows(after: $0.place) ? $0.place : nil }
    return try ResultPage(
      items: entries.map {
        try item($0, anonymous.contains($0.member) ? nil : context.accounts.named($0.member))
      },
      total: ranks.count(in: group), next: last.map(cursor(at:)))
  }

  private func hasRows(after place: Place) throws -> Bool {
    try !ranks.places(in: KeyRange.under(group).resumed(after: place), descending: false, limit: 1).isEmpty
  }

  /// In the place of an anonymous user's id, a cursor has `#N`: the Nth row with that score and moment.
  private func cursor(at place: Place) throws -> PageCursor {
    guard anonymous.contains(place.third.second) else { return PageCursor(key: place) }
    let number = try ties(with: place).prefix { $0.third.second != place.third.second }.count + 1
    return PageCursor(key: Place(group, place.second, Pair(place.third.first, UserID("#\(number)"))))
  }

  private func place(at cursor: PageCursor) throws -> Place {
    let place: Place = try cursor.key(in: .under(group))
    let name = place.third.second.rawValue
    guard name.hasPrefix("#"), let number = Int(name.dropFirst()), number > 0 else { return place }
    return try ties(with: place).prefix(number).last ?? place
  }

  private func ties(with place: Place) throws -> [Place] {
    let prefix = Triple(group, place.second, place.third.first).keyBytes
    return try ranks.places(in: KeyRange(ByteRange(prefix: prefix)), descending: false, limit: .max)
  }
}

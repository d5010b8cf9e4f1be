import TallybookAccounts
import TallybookFeatureKit

/// Pages through a ranking, hiding anonymous users' ids in both the rows and the cursor.
package struct RankingPager {
  package typealias Row = (entry: RankedEntry, user: NamedUser?)

  private let list: RankedList
  private let anonymous: Set<UserID>

  package init(_ list: RankedList, anonymous: Set<UserID>) { (self.list, self.anonymous) = (list, anonymous) }

  /// The page after a cursor, or else the page around a place, or else the first page. An anonymous row has
  /// no user.
  package func page(
    after cursor: PageCursor?, around centre: RankedPlace? = nil, limit: Int, in context: Context
  ) throws
    -> (rows: [Row], total: Int, next: PageCursor?)
  {
    var entries: [RankedEntry]
    if cursor == nil, let centre {
      entries = try list.entries(around: centre, limit: limit)
      entries += try list.entries(after: entries.last?.place, limit: 1)
    } else {
      entries = try list.entries(after: cursor.map(place(at:)), limit: limit + 1)
    }
    let avatars = Avatars(context)
    func user(in entry: RankedEntry) throws -> NamedUser? {
      entry.user.isNameless || anonymous.contains(entry.user) ? nil : try avatars.named(entry.user)
    }
    return try (
      entries.prefix(limit).map { ($0, try user(in: $0)) },
      list.count(),
      entries.count > limit ? self.cursor(at: entries[limit - 1].place) : nil
    )
  }

  /// Instead of an anonymous user's id, a cursor holds `#N`, meaning the Nth row with that score and moment.
  private func cursor(at place: RankedPlace) throws -> PageCursor {
    var named = place
    if anonymous.contains(UserID(place.member)) {
      named.member = "#\(try list.ties(with: place).prefix { $0.member != place.member }.count + 1)"
    }
    return list.cursor(at: named)
  }

  private func place(at cursor: PageCursor) throws -> RankedPlace {
    let place = try list.place(at: cursor)
    guard place.member.hasPrefix("#"), let number = Int(place.member.dropFirst()), number > 0 else {
      return place
    }
    return try list.ties(with: place).prefix(number).last ?? place
  }
}

extension UserID {
  /// A placeholder id for a nameless row of a ranking. No real user id starts with `~`.
  package static func nameless(_ number: Int) -> UserID { UserID("~\(number)") }

  package var isNameless: Bool { rawValue.utf8.first == UInt8(ascii: "~") }
}

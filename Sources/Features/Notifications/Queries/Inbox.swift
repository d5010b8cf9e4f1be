import TallybookFeatureKit
import TallybookShows

/// One user's notices, merged with the announcements that are for them.
struct Inbox {
  typealias Entry = (position: Int, notice: Notice)

  let user: UserID
  private let inboxes: Inboxes
  private let announcements: Announcements
  private let tally: Inboxes.Tally
  /// The audiences that the user is in: everyone, from the user's registration on, and each show that has
  /// admitted the user.
  private let audiences: [(show: ShowID?, after: Int)]

  init(of user: UserID, in context: Context) throws {
    self.user = user
    inboxes = context.inboxes
    announcements = context.announcements
    tally = try inboxes.tally(of: user)
    let shows: [(ShowID?, Int)] =
      try context.has(.shows) ? context.agenda.shows(admitting: user).map { ($0, 0) } : []
    audiences =
      try inboxes.preferences.of(user).off.contains(.announcement) ? [] : [(nil, tally.joined)] + shows
  }

  var total: Int {
    get throws { try tally.total + countAnnouncements(after: 0) }
  }

  var unread: Int {
    get throws { try tally.unread + countAnnouncements(after: tally.readThrough) }
  }

  func hasRead(_ position: Int) -> Bool { position <= tally.readThrough }

  /// The latest entries up to a position, the latest first.
  func latest(_ count: Int, through last: Int?) throws -> [Entry] {
    var entries: [Entry] = try inboxes.notices.rows(
      in: .under(user, through: last), descending: true, limit: count
    )
    .map { ($0.key.second, $0.value) }
    for (show, start) in audiences where start <= last ?? start {
      let range = Announcements.range(for: show, from: start, through: last)
      entries += try announcements.rows.rows(in: range, descending: true, limit: count).map {
        ($0.key.second, $0.value.notice)
      }
    }
    return Array(entries.sorted { $0.position > $1.position }.prefix(count))
  }

  func item(_ entry: Entry, in context: Context) throws -> InboxItem {
    let (position, notice) = entry
    return InboxItem(
      kind: notice.kind, text: try notice.text(for: user, in: context), read: hasRead(position),
      at: notice.at,
      position: position, user: notice.user, subject: notice.subject)
  }

  private func countAnnouncements(after position: Int) throws -> Int {
    try audiences.reduce(0) { try $0 + announcements.count(for: $1.show, after: max($1.after, position)) }
  }
}

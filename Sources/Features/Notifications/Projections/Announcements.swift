import TallybookFeatureKit
import TallybookShows

/// Staff's announcements. Each has one row, however large its audience, and is merged into an inbox when the
/// inbox is read.
struct Announcements: Projection {
  static let name = "announcements"
  static let version = 1

  struct Announcement: Row {
    let id: AnnouncementID
    var text: String
    let at: Timestamp
    /// The announcement's number within its audience, from 1, so that a count is a subtraction.
    var ordinal: Int

    var notice: Notice { Notice(kind: .announcement, at: at, subject: id.rawValue, title: text) }
  }

  private struct Place: Row {
    let show: ShowID?
    let position: Int

    var key: Pair<String, Int> { Pair(audience(show), position) }
  }

  /// By audience and position.
  private(set) var rows: Table<Pair<String, Int>, Announcement>
  /// These rows stay after an announcement is removed, so that no id is used again.
  private var places: Table<AnnouncementID, Place>

  init(_ tables: inout Tables) {
    rows = tables.table("announcements")
    places = tables.table("places")
  }

  static func fold(_ on: Folds<Announcements>) {
    on(AnnouncementSent.self) { view, event, stamp in
      let place = Place(show: event.show, position: stamp.position)
      let ordinal = try view.count(for: event.show) + 1
      try view.rows.put(
        Announcement(id: event.announcement, text: event.text, at: stamp.at, ordinal: ordinal), at: place.key)
      try view.places.put(place, at: event.announcement)
    }
    on(AnnouncementUpdated.self) { view, event, _ in
      guard let place = try view.places[event.announcement] else { return }
      try view.rows.update(place.key) { $0.text = event.text }
    }
    on(AnnouncementRemoved.self) { view, event, _ in
      guard let place = try view.places[event.announcement] else { return }
      try view.rows.remove(place.key)
      for (key, _) in try view.rows.rows(in: range(for: place.show, from: place.position)) {
        try view.rows.update(key) { $0.ordinal -= 1 }
      }
    }
  }

  /// The key range of a show's announcements between two positions. If `show` is nil, that of the
  /// announcements to everyone.
  static func range(for show: ShowID?, from first: Int? = nil, through last: Int? = nil) -> KeyRange<
    Pair<String, Int>
  > {
    .under(audience(show), from: first, through: last)
  }

  func count(for show: ShowID?, after position: Int = 0) throws -> Int {
    func ordinal(through last: Int?) throws -> Int {
      try rows.last(in: Self.range(for: show, through: last))?.value.ordinal ?? 0
    }
    return try ordinal(through: nil) - ordinal(through: position)
  }

  func isTaken(_ id: AnnouncementID) throws -> Bool { try places.contains(id) }

  subscript(id: AnnouncementID) -> Announcement? {
    get throws { try places[id].flatMap { try rows[$0.key] } }
  }

  @discardableResult
  func existing(_ id: AnnouncementID) throws -> Announcement {
    guard let announcement = try self[id] else {
      throw Refusal.notFound("unknown_announcement", "There is no announcement '\(id)'.")
    }
    return announcement
  }

  private static func audience(_ show: ShowID?) -> String { show?.rawValue ?? "" }
}

extension Context {
  var announcements: Announcements { view() }

  package func latestAnnouncement(to show: ShowID) throws -> ListedAnnouncement? {
    try announcements.rows.last(in: Announcements.range(for: show)).map {
      ListedAnnouncement(announcement: $0.value.id, text: $0.value.text, at: $0.value.at)
    }
  }
}

import TallybookFeatureKit

package struct Show: PackedRow, Equatable {
  package var title: String
  package var starts: Timestamp
  package var ends: Timestamp
  package var zone: Zone
  package var isCancelled = false
  package var isModerated = false
  package var takesGuests = true
  package var isLocked = false
  package var isWallClosed = false

  /// Whether `time` is on one of the show's local days, from the day of its start to the day of its end.
  package func isOn(at time: Timestamp) -> Bool {
    !isCancelled && (starts <= time || zone.date(at: starts) <= zone.date(at: time)) && !isOver(at: time)
  }

  /// Whether the show's last local day has passed.
  func isOver(at time: Timestamp) -> Bool { ends < time && zone.date(at: ends) < zone.date(at: time) }
}

extension ShowConfigured {
  /// The show's current rules.
  init(_ id: ShowID, _ show: Show) {
    self.init(
      show: id, moderated: show.isModerated, guests: show.takesGuests, locked: show.isLocked,
      wallClosed: show.isWallClosed)
  }
}

/// The fields of a show that only listings need. They are stored apart, to keep small the `Show` row that every
/// post and answer reads.
struct ShowNotes: Row, Equatable {
  var summary: String?
  var venue: String?
  var code: String?
}

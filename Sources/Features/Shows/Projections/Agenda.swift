import TallybookFeatureKit

/// The shows, and who is admitted to each.
package struct Agenda: Projection {
  package static let name = "shows"
  package static let version = 2

  /// The list that a show is on, its start and its id.
  typealias Slot = Triple<Int, Timestamp, ShowID>

  private(set) var shows: Table<ShowID, Show>
  private(set) var calendar: KeySet<Slot>
  private(set) var calendarSizes: Counter<Int>
  private(set) var audiences: KeySet<Pair<ShowID, UserID>>
  private(set) var audienceSizes: Counter<ShowID>
  private var notes: Table<ShowID, ShowNotes>
  private var codes: Table<String, ShowID>
  private var admissions: KeySet<Pair<UserID, ShowID>>
  private var dismissals: KeySet<Pair<UserID, ShowID>>

  package init(_ tables: inout Tables) {
    shows = tables.table("shows")
    calendar = tables.table("calendar")
    calendarSizes = tables.table("calendar-sizes")
    audiences = tables.table("audiences")
    audienceSizes = tables.table("audience-sizes")
    notes = tables.table("notes")
    codes = tables.table("codes")
    admissions = tables.owned("admissions")
    dismissals = tables.owned("dismissals")
  }

  package static func fold(_ on: Folds<Agenda>) {
    on(ShowScheduled.self) { agenda, event, _ in
      let show = Show(title: event.title, starts: event.starts, ends: event.ends, zone: event.zone)
      try agenda.put(show, at: event.show)
      try agenda.annotate(event.show) { ($0.summary, $0.venue) = (event.summary, event.venue) }
    }
    on(ShowUpdated.self) { agenda, event, _ in
      var show = try agenda.existing(event.show)
      (show.title, show.starts, show.ends, show.zone) = (event.title, event.starts, event.ends, event.zone)
      try agenda.put(show, at: event.show)
      try agenda.annotate(event.show) { ($0.summary, $0.venue) = (event.summary, event.venue) }
    }
    on(ShowConfigured.self) { agenda, event, _ in
      try agenda.shows.update(event.show) {
        ($0.isModerated, $0.takesGuests) = (event.moderated, event.guests)
        ($0.isLocked, $0.isWallClosed) = (event.locked, event.wallClosed)
      }
    }
    on(ShowCancelled.self) { agenda, event, _ in
      var show = try agenda.existing(event.show)
      show.isCancelled = true
      try agenda.put(show, at: event.show)
    }
    on(ShowCodeSet.self) { agenda, event, _ in
      if let old = try agenda.notes(on: event.show).code { try agenda.codes.remove(key(ofCode: old)) }
      if let new = event.code { try agenda.codes.put(event.show, at: key(ofCode: new)) }
      try agenda.annotate(event.show) { $0.code = event.code }
    }
    on(AdmittedToShow.self) { agenda, event, _ in
      try agenda.admissions.insert(Pair(event.user, event.show))
      try agenda.audiences.insert(Pair(event.show, event.user))
      try agenda.audienceSizes.add(1, to: event.show)
      _ = try agenda.dismissals.take(Pair(event.user, event.show))
    }
    on(DismissedFromShow.self) { agenda, event, _ in
      try agenda.remove(event.user, from: event.show)
      try agenda.dismissals.insert(Pair(event.user, event.show))
    }
  }

  package mutating func erase(_ user: UserID) throws {
    for show in try shows(admitting: user) { try remove(user, from: show) }
  }

  private mutating func put(_ show: Show, at id: ShowID) throws {
    if let old = try shows[id] {
      try calendar.remove(Slot(Self.list(cancelled: old.isCancelled), old.starts, id))
      try calendarSizes.add(-1, to: Self.list(cancelled: old.isCancelled))
    }
    try shows.put(show, at: id)
    try calendar.insert(Slot(Self.list(cancelled: show.isCancelled), show.starts, id))
    try calendarSizes.add(1, to: Self.list(cancelled: show.isCancelled))
  }

  private mutating func annotate(_ show: ShowID, _ change: (inout ShowNotes) -> Void) throws {
    try notes.update(show, from: ShowNotes(), change)
  }

  private mutating func remove(_ user: UserID, from show: ShowID) throws {
    try admissions.remove(Pair(user, show))
    try audiences.remove(Pair(show, user))
    try audienceSizes.add(-1, to: show)
  }

  private static func key(ofCode code: String) -> String { code.simplified.boundedKey }
}

extension Agenda {
  /// The number of the calendar's list. Cancelled shows have their own list.
  static func list(cancelled: Bool) -> Int { cancelled ? 1 : 0 }

  @discardableResult
  package func existing(_ id: ShowID) throws -> Show {
    guard let show = try shows[id] else {
      throw Refusal.notFound("unknown_show", "There is no show '\(id)'.")
    }
    return show
  }

  /// The show, which must exist and not be cancelled.
  @discardableResult
  package func scheduled(_ id: ShowID) throws -> Show {
    let show = try existing(id)
    guard !show.isCancelled else { throw Refusal.conflict("show_cancelled", "Show '\(id)' is cancelled.") }
    return show
  }

  func notes(on show: ShowID) throws -> ShowNotes { try notes[show] ?? ShowNotes() }

  package func show(withCode code: String) throws -> ShowID? { try codes[Self.key(ofCode: code)] }

  func existing(withCode code: String) throws -> ShowID {
    guard let show = try show(withCode: code) else {
      throw Refusal.notFound("unknown_code", "No show has this code.")
    }
    return show
  }

  package func audienceSize(of show: ShowID) throws -> Int { try audienceSizes.sum(show) }

  package func shows(admitting user: UserID) throws -> [ShowID] {
    try admissions.rows(in: .under(user)).map(\.key.second)
  }

  package func isAdmitted(_ user: UserID, to show: ShowID) throws -> Bool {
    try admissions.contains(Pair(user, show))
  }

  package func isDismissed(_ user: UserID, from show: ShowID) throws -> Bool {
    try dismissals.contains(Pair(user, show))
  }

  /// Whether the user is an attendee of any show at that time.
  package func isAttendee(_ user: UserID, at time: Timestamp) throws -> Bool {
    try shows(admitting: user).contains { try existing($0).isOn(at: time) }
  }
}

extension Context {
  package var agenda: Agenda { view() }

  /// Whether the caller is admitted to the show, and today is one of the show's days. The show must exist.
  package func isAttending(_ show: ShowID) throws -> Bool {
    let agenda = agenda
    guard try agenda.existing(show).isOn(at: now), let user = caller.user else { return false }
    return try agenda.isAdmitted(user, to: show)
  }
}

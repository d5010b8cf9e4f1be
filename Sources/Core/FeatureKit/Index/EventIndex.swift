/// Indexes the log's events by type, time and user. The index is a part of the core projection.
///
/// Every event updates the index, so it is kept coarse: it lists stretches of 16 events, which a reader then
/// filters. An event reads a row for its type and a row for each of its users, and writes only the rows that
/// change.
package final class EventIndex {
  /// The longest id that is indexed. It exceeds any valid user id, and a longer id would not fit into a key.
  private static let longestID = 255

  /// By type and page, so that each type's rows grow at their end.
  @exclusivity(unchecked) private var pages: Table<Pair<String, Int>, PageSummary>
  /// Each user's latest stretches. One short row for each user keeps the number of dirty LMDB pages low.
  @exclusivity(unchecked) private var recent: Table<UserID, Postings>
  /// The full rows, keyed by user and last stretch.
  @exclusivity(unchecked) private var older: Table<Pair<UserID, Int>, Postings>
  @exclusivity(unchecked) package private(set) var activity: UserActivity
  private let slots: Table<UserID, Int>

  /// - Parameter slots: The core projection's table in which an erased user has a negative number.
  init(_ tables: inout Tables, slots: Table<UserID, Int>) {
    pages = tables.table("pages")
    recent = tables.owned("recent")
    older = tables.owned("older")
    activity = UserActivity(&tables)
    self.slots = slots
  }

  /// Indexes an event, just before the event is folded.
  package func add(_ event: IndexedEvent, _ stamp: Stamp) throws {
    let stretch = Stretches.number(holding: stamp.position)
    let key = Pair(event.type, stretch / Stretches.perPage)
    let known = try pages[key]
    var summary = known ?? PageSummary(stamp)
    summary.add(stamp, in: stretch)
    if summary != known { try pages.put(summary, at: key) }

    if let user = event.enrolled { try activity.noteJoining(of: user, on: Zone.utc.date(at: stamp.at)) }
    if let user = event.sender { try add(stretch, for: user, activeOn: Zone.utc.date(at: stamp.at)) }
    for user in event.named { try add(stretch, for: user, activeOn: nil) }
  }

  private func add(_ stretch: Int, for user: UserID, activeOn day: LocalDate?) throws {
    guard user.rawValue.utf8.count <= Self.longestID else { return }
    let known = try recent[user]
    guard try known != nil || !isErased(user) else { return }
    var row = known ?? Postings()
    let newDay = day?.ordinal == row.activeDay ? nil : day
    guard stretch != row.last || newDay != nil else { return }
    if stretch != row.last, row.isFull {
      try older.put(row, at: Pair(user, row.last))
      row = Postings(activeDay: row.activeDay)
    }
    row.add(stretch)
    row.activeDay = newDay?.ordinal ?? row.activeDay
    try recent.put(row, at: user)
    if let newDay { try activity.note(user, activeOn: newDay) }
  }

  private func isErased(_ user: UserID) throws -> Bool { try slots.sum(user) < 0 }

  /// The stretches with events that the user has sent or that name the user. Nil once the user is erased.
  package func stretches(of user: UserID) throws -> Stretches? {
    guard user.rawValue.utf8.count <= Self.longestID, try !isErased(user) else { return nil }
    var found = Stretches()
    try older.scan(.under(user)) { _, row in
      try row.insert(into: &found)
      return true
    }
    try recent[user]?.insert(into: &found)
    return found
  }

  /// The stretches among these positions that may hold events of these types and times.
  package func stretches(
    ofTypes types: Set<String>, at: TimeWindow, recordedAt: TimeWindow, among positions: ClosedRange<Int>
  ) throws -> Stretches {
    let first = Stretches.number(holding: positions.lowerBound) / Stretches.perPage
    let last = Stretches.number(holding: positions.upperBound) / Stretches.perPage
    var found = Stretches()
    for type in types {
      try pages.scan(.under(type, from: first, through: last)) { key, summary in
        if summary.at.overlaps(at), summary.recordedAt.overlaps(recordedAt) {
          found.insert(summary.stretches, page: key.second)
        }
        return true
      }
    }
    return found
  }
}

/// Which stretches of a page have events of one type, and the range of those events' times.
private struct PageSummary: TableValue, Equatable {
  /// Whole minutes, so that most events change nothing.
  struct Minutes: Equatable {
    var first: Int
    var last: Int

    static func minute(of time: Timestamp) -> Int { time.milliseconds.flooredDivision(by: 60_000) }

    mutating func include(_ time: Timestamp) {
      (first, last) = (min(first, Self.minute(of: time)), max(last, Self.minute(of: time)))
    }

    func overlaps(_ window: TimeWindow) -> Bool {
      last >= (window.since.map(Self.minute) ?? .min) && first <= (window.until.map(Self.minute) ?? .max)
    }
  }

  var stretches = 0
  var at: Minutes
  var recordedAt: Minutes

  init(_ stamp: Stamp) {
    at = Minutes(first: Minutes.minute(of: stamp.at), last: .min)
    recordedAt = Minutes(first: Minutes.minute(of: stamp.recordedAt), last: .min)
  }

  init(row reader: inout ByteReader) throws {
    stretches = try Int(key: &reader)
    at = try Minutes(first: Int(key: &reader), last: Int(key: &reader))
    recordedAt = try Minutes(first: Int(key: &reader), last: Int(key: &reader))
  }

  func write(row writer: inout ByteWriter) {
    stretches.write(key: &writer)
    at.first.write(key: &writer)
    at.last.write(key: &writer)
    recordedAt.first.write(key: &writer)
    recordedAt.last.write(key: &writer)
  }

  mutating func add(_ stamp: Stamp, in stretch: Int) {
    stretches |= 1 &<< (stretch % Stretches.perPage)
    at.include(stamp.at)
    recordedAt.include(stamp.recordedAt)
  }
}

/// Some of a user's stretches, each stored as its distance from the previous stretch. The value borrows the
/// row that it was read from.
private struct Postings: TableValue {
  /// The day of the user's last event. Later events of that day can then skip the lookup in `UserActivity`.
  var activeDay: Int
  private(set) var last = -1
  private var gaps = Bytes(start: nil, count: 0)
  private var newGap = 0

  init(activeDay: Int = .min) { self.activeDay = activeDay }

  init(row reader: inout ByteReader) throws {
    activeDay = try Int(key: &reader)
    last = try Int(key: &reader)
    gaps = try reader.take(reader.remaining)
  }

  func write(row writer: inout ByteWriter) {
    activeDay.write(key: &writer)
    last.write(key: &writer)
    if !gaps.isEmpty { writer.append(gaps) }
    if newGap > 0 { newGap.write(cbor: &writer) }
  }

  var isFull: Bool { gaps.count >= 48 }

  /// At most one stretch can be added between reading the row and writing it.
  mutating func add(_ stretch: Int) { (newGap, last) = (stretch - last, stretch) }

  func insert(into found: inout Stretches) throws {
    var (reader, stretch) = (ByteReader(gaps), -1)
    while !reader.isAtEnd {
      stretch += try Int(cbor: &reader)
      found.insert(stretch)
    }
  }
}

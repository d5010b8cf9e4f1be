import Synchronization
import TallybookLog

/// A point in a book's history.
@nonexhaustive
public enum HistoryPoint: Hashable, Sendable {
  /// After the event at this position. A position inside a command, or inside commands that were sent
  /// together, means the point before those commands.
  case position(Int)
  /// After the last event that had been recorded by this time.
  case time(Timestamp)
}

/// A book as it was at some point, without the data of users who have been erased since.
public final class PastBook: Sendable {
  /// The position of the last event that it holds.
  public let position: Int

  private let store: Store
  private let generation: Generation
  /// The default "now" of its queries.
  private let time: Timestamp
  /// How many erasures the store had when erasures were last applied to these views.
  private let knownErasures = Mutex<Int?>(nil)

  /// Folds private views, starting from the nearest snapshot.
  package init(of store: Store, at point: HistoryPoint, progress: ProgressReport? = nil) throws {
    try store.views.catchUp(progress: progress)
    let (position, root, recordedAt) = try store.log.read { log in
      let position = try log.endOfCommand(at: point, clock: store.clock())
      return try (
        position, log.root(at: position),
        position > 0 ? log.record(.event(position)).recordedAt : nil
      )
    }
    let generation = try store.scratch.views { try store.snapshots.startingPoint(in: $0, upTo: position) }
    let buffer = try ViewBuffer(generation, events: store.events)
    try buffer.fold(
      through: LogMark(position: position, root: root, receipts: buffer.mark.receipts), progress: progress)
    try buffer.flushAll()
    self.position = position
    self.store = store
    self.generation = generation
    time = if case .time(let time) = point { time } else { recordedAt ?? store.clock() }
  }

  /// Answers a query as it would have been answered then.
  ///
  /// - Parameters:
  ///   - query: What to ask.
  ///   - caller: Who asks, with the rights that they had then.
  ///   - time: The query's "now"; by default the time of this point.
  ///   - zone: The zone for its "today"; by default the home zone of the user concerned.
  /// - Returns: The answer.
  /// - Throws: A `Refusal`.
  public func query<Query: BookQuery>(
    _ query: Query, as caller: Caller, at time: Timestamp? = nil, zone: Zone? = nil
  ) throws
    -> Query.Result
  {
    try perform([store.catalog.request(query, Envelope(caller, at: time, zone: zone))])[0].get().typed()
  }

  /// Answers queries, and refuses commands.
  package func perform(_ requests: [Request]) -> [Reply] {
    requests.map { request in
      var request = request
      let clock = store.clock()
      request.envelope.at = request.envelope.at ?? min(time, clock)
      return Result {
        try request.answer(in: withErasuresApplied().begin(), at: position, archive: store.log, clock: clock)
      }.mapError(Refusal.init)
    }
  }

  /// A private draft of the past views, and the log mark that they have reached.
  func draft(changing changes: MemTable) throws -> (ViewState, LogMark) {
    try (withErasuresApplied().begin(changing: changes), generation.mark)
  }

  private func withErasuresApplied() throws -> Generation {
    try store.queries.checkIsCurrent()
    let erasures = try store.views.read { views, _ in try views.core.erased }
    try knownErasures.withLock { known in
      guard known != erasures else { return }
      let tombstones = erasures > 0 ? try store.keys.tombstones() : []
      guard tombstones.count >= erasures else {
        throw StoreError(
          .damaged,
          "The keys lack the tombstone of an erased user. Run 'tally audit verify' to find or mend it.")
      }
      if erasures > 0 {
        let changes = MemTable(spillingInto: generation.folder)
        try generation.begin(changing: changes).apply(erasures: tombstones, at: position)
        try generation.environment.write { try $0.apply(changes) }
      }
      known = erasures
    }
    return generation
  }
}

extension Book {
  /// The book as it stood at a point. This folds from the nearest snapshot, so keep the result for many queries.
  public func asOf(_ point: HistoryPoint) async throws -> PastBook {
    try await offPool { [store] in try PastBook(of: store, at: point) }
  }
}

extension ViewState {
  /// Erases from these views the users whose erasure comes later in the log.
  package func apply(erasures: [(slot: Int, user: String)], at position: Int) throws {
    let never = Timestamp(milliseconds: 0)
    let stamp = Stamp(position: position, at: never, recordedAt: never, isBlank: false)
    for user in erasures.map({ UserID($0.user) }) where try core.slot(of: user) != nil {
      try UserErased(user: user).fold(stamp, into: self)
    }
  }
}

extension LogState {
  /// The position at which the last complete command ends, at or before `point`.
  package func endOfCommand(at point: HistoryPoint, clock: Timestamp = .now) throws -> Int {
    let last = try head.position
    var position = 0
    switch point {
    case .position(let wanted):
      guard (0...last).contains(wanted) else {
        throw Refusal.notFound("unknown_position", "There is no position \(wanted): the log ends at \(last).")
      }
      position = wanted
    case .time(let time):
      position = try lastEvent(recordedBy: time, clock: clock)
    }
    return try cut(atOrBefore: position)
  }
}

import Dispatch
import TallybookLog

/// Changes to the views that the log has and LMDB has not yet, gathered over many commits.
///
/// It is only a shortcut. Whoever else needs the views meanwhile finds them flagged as lagging, and folds
/// the log's tail, after which the backlog no longer holds and is dropped.
final class Backlog {
  /// The rows that it keeps at hand are dropped once they take this much memory.
  static let sizeLimit = 128 << 20

  /// A parcel on its way to LMDB, on another thread.
  ///
  /// Sendable because `outcome` is read only once `work` is done.
  private final class Flight: @unchecked Sendable {
    let base: LogMark
    let work = DispatchGroup()
    var outcome: Result<Void, any Error> = .success(())

    init(from base: LogMark) { self.base = base }
  }

  let generation: Generation
  private(set) var rows = PendingRows(keepingReads: true)
  /// Where the views stand without `rows`, and with them.
  private(set) var base: LogMark
  var end: LogMark
  private var flight: Flight?
  /// Whether nobody else uses the views, so that they need not be whole after each commit.
  private let isPrivate: Bool

  init(_ generation: Generation, at mark: LogMark, isPrivate: Bool = false) {
    self.isPrivate = isPrivate
    self.generation = generation
    (base, end) = (mark, mark)
  }

  deinit { flight?.work.wait() }

  /// How many records of the log it has gathered since it last sent any.
  var records: Int { end.position - base.position + end.receipts - base.receipts }
  /// A fold fills a second cache while the first is written, and has less room so that both fit in 512 MiB with ease.
  var isFull: Bool { rows.size >= (isPrivate ? Self.sizeLimit * 3 / 4 : Self.sizeLimit) }
  /// Whether `send` would have to wait.
  var isSending: Bool { flight?.work.wait(timeout: .now()) == .timedOut }

  /// Whether nobody else has touched the views or the log.
  func holds(for current: Generation, head: LogHead) throws -> Bool {
    guard generation === current, end == head.mark, isSending || land()
    else { return false }
    let mark = try current.read { try $0.mark }
    return mark == base || mark == flight?.base
  }

  /// Waits for the rows that are on their way. Returns false if they did not arrive.
  func land() -> Bool { (try? landing.get()) != nil }

  /// The same, with the reason.
  var landing: Result<Void, any Error> {
    guard let flight else { return .success(()) }
    flight.work.wait()
    return flight.outcome.map {
      self.flight = nil
      rows.noteLanding()
    }
  }

  /// Has the rows so far written on `queue`, while new ones gather on top. Earlier ones must have landed.
  ///
  /// That needs no writer lock: the log holds their events, and they are written only where the views still
  /// stand just before them.
  func send(on queue: DispatchQueue) throws {
    if !isPrivate { try generation.markUnflushed() }
    let (flight, parcel) = (Flight(from: base), rows.takeParcel())
    queue.async(group: flight.work) { [generation, end, isPrivate] in
      flight.outcome = Result {
        guard isPrivate else { return try generation.advance(from: flight.base, to: end, by: parcel) }
        try generation.environment.writeInParts(parcel)
        try generation.write { try $0.setMark(end) }
      }
    }
    (self.flight, base) = (flight, end)
    if isFull || rows.isSpent { rows = PendingRows(after: rows) }
  }
}

extension Generation {
  /// Writes changes that were made to a draft at `base`. Throws if the views have moved since.
  func advance(from base: LogMark, to end: LogMark, by parcel: Parcel) throws {
    try write { views in
      guard try views.mark == base else { throw StoreError(.unavailable, "The views have moved on.") }
      try views.transaction.apply(parcel)
      try views.setMark(end)
    }
  }
}

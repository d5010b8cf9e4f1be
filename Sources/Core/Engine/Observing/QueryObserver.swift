import Synchronization
import TallybookLog

/// A subscriber to one live query.
///
/// Sendable because one of the hub's threads at a time touches `last`.
package final class QueryObserver: @unchecked Sendable {
  package enum Update: Sendable {
    /// The first result, or a result that differs from the previous result.
    case answer(SharedAnswer)
    /// The query was refused, and no update follows.
    case refused(Refusal)
    /// The book was closed, and no update follows.
    case closed
  }

  package typealias Identify = @Sendable (Context) throws -> Caller

  /// How long the observer waits for the log to reach `minPosition`.
  private static let patience = Duration.seconds(5)

  let query: BoundQuery
  let envelope: Envelope
  /// A digest that is equal for all observers of the same query.
  let subject: Digest
  let identify: Identify?
  let receive: @Sendable (Update) -> Void
  private let minPosition: Int
  private let began = ContinuousClock.now
  private let ended = Atomic(false)
  private var last: (digest: Digest, position: Int, until: ContinuousClock.Instant)?

  /// - Parameters:
  ///   - request: The query.
  ///   - minPosition: The position to wait for.
  ///   - identify: Finds the caller anew for each answer, such as from a token, in the views that give the answer.
  ///   - receive: Is called on the hub's thread, and must not wait.
  /// - Throws: A `Refusal`, if the request is a command.
  package init(
    _ request: Request, minPosition: Int = 0, identify: Identify? = nil,
    receive: @escaping @Sendable (Update) -> Void
  ) throws {
    guard let asked = request.querySubject else {
      throw Refusal.invalid("read_only", "Only queries can be observed, not commands.")
    }
    (query, subject) = asked
    envelope = request.envelope
    self.minPosition = minPosition
    self.identify = identify
    self.receive = receive
  }

  package func end() { ended.store(true, ordering: .relaxed) }

  var hasEnded: Bool { ended.load(ordering: .relaxed) }

  /// Delivers the query's answer if it has changed. Returns false if no new answer was needed.
  func catchUp(with refresh: Refresh, at time: ContinuousClock.Instant) throws -> Bool {
    guard refresh.position >= minPosition else {
      if time < began + Self.patience { return false }
      throw Refusal.conflict(
        "position_not_reached", "The log has not reached 'minPosition' \(minPosition) here. Ask again.")
    }
    if let last, last.position == refresh.position, time < last.until { return false }
    let (answer, followsClock) = try refresh.answer(self)
    if answer.digest != last?.digest { receive(.answer(answer)) }
    // Without a commit, a result can change or a token can expire only as time passes, so schedule the next
    // check.
    last = (answer.digest, refresh.position, time + (followsClock ? .milliseconds(500) : .seconds(5)))
    return true
  }
}

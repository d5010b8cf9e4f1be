/// Returns the events that match a filter and, when following the log, waits for later ones. Its calls block.
///
/// Sendable because its owner takes one step at a time.
package final class EventFeed: @unchecked Sendable {
  package enum Step {
    case events(EventBatch)
    /// The feed has reached the end of the log. The next step waits for a commit, for a second at most.
    case idle
    case end
  }

  private let store: Store
  private let filter: EventFilter
  private let last: Int
  private let listener: CommitNotifier.Listener?
  private var next: Int
  private var scan: EventScan?

  package init(of store: Store, from first: Int, through last: Int?, filter: EventFilter, follows: Bool)
    throws
  {
    let known = try store.history.eventTypes()
    if let unknown = filter.types.subtracting(known).min() {
      throw Refusal.invalid(
        "unknown_event",
        "There is no type of event \(unknown.quoted).\(unknown.suggestion(among: Array(known)))")
    }
    (self.store, self.filter, self.last, next) = (store, filter, last ?? .max, first)
    listener = follows ? store.locks.notifier.listen() : nil
    try scanToEnd()
  }

  package func step() throws -> Step {
    if scan == nil {
      listener?.wait()
      try scanToEnd()
    }
    if let batch = try scan?.next() { return .events(batch) }
    guard listener != nil, next <= last else { return .end }
    scan = nil
    return .idle
  }

  private func scanToEnd() throws {
    let end = min(last, try store.position)
    scan = try store.history.scan(from: next, through: end, filter: filter)
    next = max(next, end + 1)
  }
}

import TallybookLog

/// One read of the live views, at one position. Any number of queries, by any callers, may share it.
package struct Reading {
  package let position: Int
  let views: ViewState
  let clock: Timestamp
  fileprivate let log: Log

  package func context(for envelope: Envelope) -> Context {
    Context(envelope, clock: clock, views: views, archive: log)
  }

  package func answer(_ query: Request) -> Reply {
    Result { try query.answer(in: views, at: position, archive: log, clock: clock) }
      .mapError { context(for: query.envelope).reworded(Refusal($0)) }
  }
}

/// Answers queries from the live views.
package struct QueryRunner: Sendable {
  /// The most queries that share one read transaction, since an open read stops LMDB from reusing pages.
  private static let queriesPerRead = 128

  let views: LiveViews
  let log: Log
  let clock: Store.Clock
  let follower: Follower?
  /// Set for a node that has lost its `node` file, and so no longer follows the shared log.
  let lossOfNodeFile: StoreError?

  /// Throws on a node that may have missed an erasure.
  package func checkIsCurrent() throws {
    if let lossOfNodeFile { throw lossOfNodeFile }
    try follower?.checkIsCurrent()
  }

  /// Runs `body` on views that hold every acknowledged command. If the views turn out to be damaged, they are
  /// rebuilt and `body` runs again.
  package func read<Result>(_ body: (Reading) throws -> Result) throws -> Result {
    try checkIsCurrent()
    return try views.read { try body(Reading(position: $1, views: $0, clock: clock(), log: log)) }
  }

  package func read<Result>(as envelope: Envelope, _ body: (Context) throws -> Result) throws -> Result {
    try read { try body($0.context(for: envelope)) }
  }

  func answer(_ queries: ArraySlice<Request>) -> [Reply] {
    stride(from: queries.startIndex, to: queries.endIndex, by: Self.queriesPerRead).flatMap { start in
      let queries = queries[start...].prefix(Self.queriesPerRead)
      do { return try read { queries.map($0.answer) } } catch {
        return queries.map { _ in .failure(Refusal(error)) }
      }
    }
  }

  /// Does the command's work that is too slow for the writer lock.
  package func prepare(_ request: inout Request) throws {
    guard request.preparation != nil else { return }
    // A password may have been set on another node a moment ago.
    follower?.refresh()
    try request.prepare(with: Lookup { [envelope = request.envelope] body in try read(as: envelope, body) })
  }

  /// The refusal as the features word it for this caller, such as in their language.
  package func reworded(_ refusal: Refusal, for caller: Caller) -> Refusal {
    guard caller.user != nil, refusal.code != .unavailable else { return refusal }
    return (try? read(as: Envelope(caller)) { $0.reworded(refusal) }) ?? refusal
  }
}

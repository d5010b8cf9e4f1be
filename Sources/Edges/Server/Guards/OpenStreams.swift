import Synchronization

/// Counts the open live streams. Each user or display has a limit on streams, and four times that limit on
/// queries.
final class OpenStreams: Sendable {
  private let limit: Int
  private let byHolder = Mutex<[String: [EventStream]]>([:])

  init(limit: Int) { self.limit = limit }

  var count: Int { byHolder.withLock { $0.values.reduce(0) { $0 + $1.count } } }

  /// The most queries that one stream takes.
  var queriesPerStream: Int { min(64, 4 * limit) }

  func open(for holder: String, queryCount: Int = 1) throws -> EventStream {
    try byHolder.withLock { byHolder in
      var held = byHolder[holder] ?? []
      var hasRoom: Bool { held.count < limit && held.reduce(queryCount) { $0 + $1.queryCount } <= 4 * limit }
      if !hasRoom { held.removeAll { $0.endIfAbandoned() } }
      guard hasRoom else { throw Throttled(reason: "too_many_streams", seconds: 15) }
      let stream = EventStream(queryCount: queryCount)
      byHolder[holder] = held + [stream]
      return stream
    }
  }

  func forget(_ stream: EventStream, of holder: String) {
    byHolder.withLock { byHolder in
      byHolder[holder]?.removeAll { $0 === stream }
      if byHolder[holder]?.isEmpty == true { byHolder[holder] = nil }
    }
  }

  func keepAlive() {
    let now = ContinuousClock.now
    for stream in byHolder.withLock({ $0.values }).joined() { stream.beatIfDue(at: now) }
  }
}

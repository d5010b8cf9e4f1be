import Foundation

/// A snapshot whose result is still JSON.
struct RawSnapshot: Equatable, Sendable {
  let result: JSON?
  let isStale: Bool
  let pending: [QueuedCommand]
}

/// One consumer's iteration over a live query.
struct Observer {
  let sink: AsyncThrowingStream<RawSnapshot, any Error>.Continuation
  /// The names of the commands that this observer shows as pending.
  let overlaid: Set<String>
  /// The position of the device's last command when the loop began.
  let startPosition: Int
  /// Answers from before this position are held back while the server may still send a later answer.
  var awaitedPosition = 0
  var last: RawSnapshot?
}

/// A query on the stream, which any number of observers share.
struct FollowedQuery {
  let call: Call
  let schema: Schema
  /// The number that identifies this query's events on the stream.
  let number: Int
  var observers: [UUID: Observer] = [:]
  var latest: Answer?
  /// The latest answer that is known to reflect none of the commands that are still queued.
  var settled: Answer?
  /// Whether `settled` still comes from the cache of an earlier run.
  var isSettledFromCache = true
  /// Whether the stream is currently delivering this query's changes.
  var isLive = false

  mutating func loseContact() {
    isLive = false
    for id in observers.keys { observers[id]?.awaitedPosition = 0 }
  }
}

/// Decides what each observer sees: an answer, and exactly those commands that the answer does not reflect.
extension Session {
  /// How long to wait for an answer that reflects a command, before reconnecting or using an older answer.
  private static let patience = Duration.seconds(2)

  /// - Parameters:
  ///   - call: The query.
  ///   - schema: Its schema.
  ///   - overlaid: The names of the commands to give as pending.
  ///   - awaitsOwnWrites: Whether to hold back an answer from before this device's last command.
  /// - Returns: The snapshots. A slow reader skips to the latest.
  /// - Throws: A `Refusal` without a login.
  func observe(_ call: Call, schema: Schema, overlaid: Set<String>, awaitsOwnWrites: Bool) throws
    -> AsyncThrowingStream<RawSnapshot, any Error>
  {
    try checkIsOpen()
    guard token != nil else { throw Refusal.notLoggedIn }
    let (key, id) = (call.key, UUID())
    let (stream, sink) = AsyncThrowingStream<RawSnapshot, any Error>.makeStream(
      bufferingPolicy: .bufferingNewest(1))
    sink.onTermination = { _ in Task { await self.removeObserver(id, of: key) } }
    if following.queries[key] == nil {
      let cached = cache.answer(to: call)
      following.queries[key] = FollowedQuery(
        call: call, schema: schema, number: following.nextNumber, latest: cached, settled: cached)
      following.nextNumber += 1
    }
    following.queries[key]?.observers[id] = Observer(
      sink: sink, overlaid: overlaid, startPosition: writtenPosition,
      awaitedPosition: awaitsOwnWrites ? writtenPosition : 0)

    if let query = following.queries[key], !query.isLive || query.latest?.position ?? 0 < writtenPosition {
      following.backoff.reset()
      reconnect()
      _ = after(Self.patience) { session in
        session.following.queries[key]?.observers[id]?.awaitedPosition = 0
        session.publishAnswers()
      }
    }
    publishAnswers()
    return stream
  }

  func receive(_ answer: Answer, for key: String) {
    following.queries[key]?.latest = answer
    following.queries[key]?.isLive = true
    if sending.inDoubt == nil { settleAnswers() }
    publishAnswers()
  }

  /// Call this when no command is in flight. Only settled answers are cached, so the next run can trust the
  /// cache.
  func settleAnswers() {
    for (key, query) in following.queries {
      if query.isLive { following.queries[key]?.isSettledFromCache = false }
      guard let latest = query.latest, latest != query.settled else { continue }
      following.queries[key]?.settled = latest
      cache.store(latest, to: query.call)
    }
  }

  func publishAnswers() {
    for (key, query) in following.queries {
      for (id, observer) in query.observers {
        guard let snapshot = snapshot(of: query, for: observer), snapshot != observer.last else { continue }
        following.queries[key]?.observers[id]?.last = snapshot
        observer.sink.yield(snapshot)
      }
    }
    scheduleLagCheck()
  }

  func endObservations(with refusal: Refusal?) {
    for key in following.queries.keys { endObservations(of: key, with: refusal) }
  }

  func endObservations(of key: String, with refusal: Refusal?) {
    let observers = following.queries.removeValue(forKey: key)?.observers ?? [:]
    for observer in observers.values { observer.sink.finish(throwing: refusal) }
    guard following.queries.isEmpty else { return }
    following.connection?.cancel()
    following.backoff.reset()
  }

  private func removeObserver(_ id: UUID, of key: String) {
    following.queries[key]?.observers[id] = nil
    if following.queries[key]?.observers.isEmpty == true { endObservations(of: key, with: nil) }
  }

  private func snapshot(of query: FollowedQuery, for observer: Observer) -> RawSnapshot? {
    // An answer that came while a command was on its way may reflect it, and the command would then show twice.
    let isHeld = sending.inDoubt.map { observer.overlaid.contains($0.name) } == true
    let answer = isHeld ? query.settled : query.latest
    let position = answer?.position ?? 0
    guard position >= observer.awaitedPosition else { return nil }
    // Before the first answer, a command that this observer saw as pending must stay visible after it
    // commits.
    let committed = queue.committed.filter { $0.position ?? 0 > answer?.position ?? observer.startPosition }
    let isStuck =
      isHeld && (sending.obstacle != nil || query.isSettledFromCache)
      && answer?.result != query.latest?.result
    let isIncomplete = observer.overlaid.contains { queue.forgotten[$0] ?? 0 > position }
    return RawSnapshot(
      result: answer?.result, isStale: !query.isLive || answer == nil || isStuck || isIncomplete,
      pending: observer.overlaid.isEmpty
        ? [] : (committed + queue.waiting).filter { observer.overlaid.contains($0.name) })
  }

  /// The server sends nothing when a command leaves a result unchanged, so that command would stay pending
  /// forever. Reconnecting makes the server send every answer again.
  private func scheduleLagCheck() {
    guard following.lagCheck == nil, case let position = writtenPosition, lags(behind: position) else {
      return
    }
    following.lagCheck = after(Self.patience) { session in
      session.following.lagCheck = nil
      if session.lags(behind: position) { session.reconnect() } else { session.scheduleLagCheck() }
    }
  }

  /// Whether a live answer is older than an overlaid command that was committed by `position`.
  private func lags(behind position: Int) -> Bool {
    guard position > following.askedPosition else { return false }
    let committed =
      queue.committed.map { ($0.name, $0.position ?? 0) } + queue.forgotten.map { ($0.key, $0.value) }
    return following.queries.values.contains { query in
      guard query.isLive, let answered = query.latest?.position else { return false }
      return query.observers.values.contains { observer in
        committed.contains { $1 > answered && $1 <= position && observer.overlaid.contains($0) }
      }
    }
  }
}

import Foundation

/// Keeps one stream open for all of a user's live queries, and reopens it whenever the set of queries
/// changes.
extension Session {
  struct StreamState {
    let backoff: Backoff
    /// By `Call.key`.
    var queries: [String: FollowedQuery] = [:]
    var nextNumber = 1
    /// Keeps reconnecting for as long as there are queries.
    var task: Task<Void, Never>?
    /// Reads one connection to its end, and returns the server's `Retry-After`.
    var connection: Task<Duration, Never>?
    /// The minimum position that the current connection asked for.
    var askedPosition = 0
    var lagCheck: Task<Void, Never>?
  }

  /// How long to wait before connecting, so that queries that start together share one connection.
  private static let gathering = Duration.milliseconds(20)

  func reconnect() {
    following.connection?.cancel()
    if following.task == nil, !following.queries.isEmpty { following.task = Task { await follow() } }
  }

  private func follow() async {
    defer { following.task = nil }
    while true {
      try? await Task.sleep(for: Self.gathering)
      guard let token, !following.queries.isEmpty else { return }
      let connection = Task { await readStream(with: token) }
      following.connection = connection
      let demanded = await connection.value
      guard !connection.isCancelled else { continue }
      for key in following.queries.keys { following.queries[key]?.loseContact() }
      publishAnswers()
      await following.backoff.wait(atLeast: demanded)
    }
  }

  private func readStream(with token: String) async -> Duration {
    following.askedPosition = writtenPosition
    let (zone, position) = (options.zone(), JSON(writtenPosition))
    let queries = following.queries.values.sorted { $0.number < $1.number }
    let lines = queries.map {
      $0.call.in(zone, as: $0.schema).setting("id", to: .string(String($0.number)))
        .setting("minPosition", to: position)
    }
    let keys = Dictionary(uniqueKeysWithValues: queries.map { (String($0.number), $0.call.key) })
    var (parser, other) = (EventParser(), nil as Response?)
    var retry: Task<Void, Never>?
    defer { retry?.cancel() }
    do {
      for try await chunk in server.follow(lines, token: token) {
        guard chunk.head.statusCode == 200, chunk.head.mimeType == "text/event-stream" else {
          other = Response(head: chunk.head, body: (other?.body ?? Data()) + chunk.data)
          continue
        }
        for event in parser.events(in: chunk.data) {
          try Task.checkCancellation()
          guard let key = keys[event.name], try await !take(event, for: key, token: token) else { continue }
          retry = retry ?? after(options.retryDelays.upperBound) { $0.reconnect() }
        }
      }
      try Task.checkCancellation()
      if let other { throw other.failure }
    } catch let refusal as Refusal where !refusal.isTemporary && !Task.isCancelled {
      heed(refusal, of: token)
      guard refusal.code != .unauthenticated else { return .zero }
      // The whole stream was refused, for example for too many queries. Drop the newest query.
      if let newest = queries.last { endObservations(of: newest.call.key, with: refusal) }
      reconnect()
    } catch {
      // Reconnecting handles any other failure.
    }
    return other?.retryAfter ?? .zero
  }

  /// Returns false if this query has to be asked again later, while the others go on.
  private func take(_ event: EventParser.Event, for key: String, token: String) async throws -> Bool {
    guard following.queries[key] != nil else {
      // Nobody observes this query any more, so it is worth reconnecting without it.
      reconnect()
      return true
    }
    do {
      guard let line = try ResultLine(event.data.withUnsafeBytes { try? JSON(parsing: $0) }) else {
        throw Refusal.unreachable("An event is no result line.")
      }
      following.backoff.reset()
      receive(Answer(position: line.position, result: line.result), for: key)
      return true
    } catch let refusal as Refusal where refusal.isTemporary {
      following.queries[key]?.loseContact()
      publishAnswers()
      if refusal.isLag, await forgetWritesIfLost() { reconnect() }
      return false
    } catch let refusal as Refusal where refusal.code != .unauthenticated {
      if let query = following.queries[key] { cache.forget(query.call) }
      endObservations(of: key, with: refusal)
      return true
    }
  }

  /// Runs `body` later, unless the task is cancelled first.
  func after(_ delay: Duration, _ body: @escaping @Sendable (isolated Session) -> Void) -> Task<Void, Never> {
    Task { if (try? await Task.sleep(for: delay)) != nil { body(self) } }
  }
}

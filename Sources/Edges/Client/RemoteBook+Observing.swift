/// What a live query shows at one moment.
public struct QuerySnapshot<Result: Sendable>: Sendable {
  /// The server's answer, or nil while the device has never had one.
  public let result: Result?
  /// Whether the answer may be out of date: it is from the cache, or the connection has been lost.
  public let isStale: Bool
  /// The queued commands of the requested types that the answer does not reflect yet, in order.
  public let pending: [QueuedCommand]
}

extension RemoteBook {
  /// Follows a query: gives its cached result, then the server's, and each change after that.
  ///
  /// It connects again by itself, and all live queries share one connection. A cached result from before this
  /// device's last command is given only if the server does not answer. A slow reader skips to the latest result.
  /// The sequence throws a `Refusal` as soon as `query` would be refused for good, as when the login has ended.
  public func observe<Query: BookQuery>(_ query: Query) -> some AsyncSequence<Query.Result, any Error>
    & Sendable
  {
    Snapshots(book: self, query: query, overlaid: [], isResultsOnly: true).compactMap { $0.result }
  }

  /// Follows a query like `observe`, and also says when its result is stale and which commands it lacks.
  ///
  /// A command is pending from `enqueue` until it is refused or the result reflects it, so an app that lays the
  /// pending commands over the result shows each exactly once. The first snapshot comes at once, even offline.
  ///
  /// - Parameters:
  ///   - query: What to ask.
  ///   - types: The types of command that bear on the result.
  /// - Returns: The snapshots. Each iteration of them starts afresh.
  public func snapshots<Query: BookQuery>(of query: Query, pending types: [any BookCommand.Type] = [])
    -> some AsyncSequence<QuerySnapshot<Query.Result>, any Error> & Sendable
  {
    Snapshots(
      book: self, query: query, overlaid: Set(types.map { $0.messageCodec.schema.name }), isResultsOnly: false
    )
  }
}

private struct Snapshots<Query: BookQuery>: AsyncSequence, Sendable {
  let book: RemoteBook
  let query: Query
  let overlaid: Set<String>
  /// Whether the reader sees only results. It then gets only those that differ and that reflect the user's
  /// commands.
  let isResultsOnly: Bool

  struct AsyncIterator: AsyncIteratorProtocol {
    let source: Snapshots
    var updates: AsyncThrowingStream<RawSnapshot, any Error>.Iterator?
    var last: (json: JSON?, result: Query.Result?)

    mutating func next() async throws -> QuerySnapshot<Query.Result>? {
      if updates == nil { updates = try await source.start().makeAsyncIterator() }
      while !Task.isCancelled, let update = try await updates?.next() {
        if update.result != last.json {
          do { last = (update.result, try update.result?.result(as: Query.Result.self)) } catch {
            // An earlier release of the app may have cached a result that no longer decodes.
            guard update.isStale else { throw error }
            last.result = nil
            last.json = nil
          }
        } else if source.isResultsOnly {
          continue
        }
        return QuerySnapshot(result: last.result, isStale: update.isStale, pending: update.pending)
      }
      return nil
    }
  }

  func makeAsyncIterator() -> AsyncIterator { AsyncIterator(source: self, last: (nil, nil)) }

  private func start() async throws -> AsyncThrowingStream<RawSnapshot, any Error> {
    try await RemoteBook.refusing {
      guard let session = try book.logins.current().session else { throw Refusal.notLoggedIn }
      return try await session.observe(
        Call(query), schema: Query.codec.schema, overlaid: overlaid, awaitsOwnWrites: isResultsOnly)
    }
  }
}

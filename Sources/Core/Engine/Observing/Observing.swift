import TallybookLog

extension Book {
  /// Follows a query. The sequence gives the current result, and a new result whenever a command from any
  /// process or the clock changes it.
  ///
  /// A slow consumer skips to the latest result, and delays nobody else. The sequence ends when its task is
  /// cancelled or the book is closed. It throws a `Refusal` as soon as `query` would, for example when the
  /// caller loses access.
  ///
  /// - Parameters:
  ///   - query: What to ask.
  ///   - caller: Who asks.
  ///   - zone: The zone for its "today"; by default the home zone of the user concerned.
  /// - Returns: The results. Each iteration of them starts afresh.
  public func observe<Query: BookQuery>(
    _ query: Query, as caller: Caller, zone: Zone? = nil
  ) -> some AsyncSequence<Query.Result, any Error> & Sendable {
    ObservedResults<Query.Result>(
      request: Result { try validated(query, Envelope(caller, zone: zone)) }, liveQueryHub: liveQueryHub)
  }
}

private struct ObservedResults<Element>: AsyncSequence, Sendable {
  let request: Result<Request, any Error>
  let liveQueryHub: LiveQueryHub

  struct AsyncIterator: AsyncIteratorProtocol {
    var updates: AsyncStream<QueryObserver.Update>.Iterator
    /// A result may have changed and changed back while the consumer was busy.
    var last: Digest?

    mutating func next(isolation actor: isolated (any Actor)?) async throws -> Element? {
      while !Task.isCancelled {
        switch await updates.next(isolation: actor) {
        case .answer(let answer) where answer.digest == last: continue
        case .answer(let answer):
          last = answer.digest
          return try answer.outcome.typed() as Element
        case .refused(let refusal): throw refusal
        case .closed, nil: return nil
        }
      }
      return nil
    }

    mutating func next() async throws -> Element? { try await next(isolation: nil) }
  }

  func makeAsyncIterator() -> AsyncIterator {
    // A refusal replaces a result that the consumer has not read yet.
    let (updates, sink) = AsyncStream<QueryObserver.Update>.makeStream(bufferingPolicy: .bufferingNewest(1))
    let receive: @Sendable (QueryObserver.Update) -> Void = { update in
      sink.yield(update)
      if case .answer = update {} else { sink.finish() }
    }
    do {
      let observer = try QueryObserver(request.get(), receive: receive)
      sink.onTermination = { [weak observer] _ in observer?.end() }
      liveQueryHub.add(observer)
    } catch {
      receive(.refused(Refusal(error)))
    }
    return AsyncIterator(updates: updates.makeAsyncIterator())
  }
}

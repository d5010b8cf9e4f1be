extension Book {
  /// The log's events in order, as `tally log` lists them. Secrets and erased fields are blank.
  ///
  /// The sequence keeps a few MiB in memory, blocks no writer, and reads only the parts of the log that may
  /// match the filters. It checks no permissions, so show its events only to the operator. It throws a
  /// `Refusal` for a type that does not exist, a `StoreError` where it meets damage, and a
  /// `CancellationError` if its task is cancelled.
  ///
  /// - Parameters:
  ///   - first: The position to start at.
  ///   - last: The position to end at; by default the end of the log when the iteration starts.
  ///   - types: Keeps only these types, such as `post.published`.
  ///   - user: Keeps only the events that this user sent, or that name them.
  ///   - since: Keeps only the events whose `at` is this time or later.
  ///   - until: Keeps only the events whose `at` is before this time.
  ///   - follow: Whether to go on with events as any process writes them, until `last` or until the book is closed.
  /// - Returns: The events. Each iteration of them starts afresh.
  public func events(
    from first: Int = 1, through last: Int? = nil, types: Set<String> = [], user: UserID? = nil,
    since: Timestamp? = nil, until: Timestamp? = nil, follow: Bool = false
  ) -> some AsyncSequence<RecordedEvent, any Error> & Sendable {
    let filter = EventFilter(types: types, user: user, at: TimeWindow(since: since, until: until))
    return RecordedEvents(book: self) { [store] in
      try EventFeed(of: store, from: first, through: last, filter: filter, follows: follow)
    }
  }
}

private struct RecordedEvents: AsyncSequence, Sendable {
  typealias Element = RecordedEvent

  let book: Book
  let start: @Sendable () throws -> EventFeed

  struct AsyncIterator: AsyncIteratorProtocol {
    let source: RecordedEvents
    var feed: EventFeed?
    /// Nil after the last event. A failure is thrown only after the events before it have been returned.
    var ready: ArraySlice<Result<RecordedEvent, any Error>>? = []

    mutating func next(isolation actor: isolated (any Actor)?) async throws -> RecordedEvent? {
      do {
        while ready != nil {
          try Task.checkCancellation()
          if let event = ready?.popFirst() { return try event.get() }
          let (source, started) = (source, feed)
          (feed, ready) = try await offPool {
            let feed = try started ?? source.start()
            return (feed, try source.step(feed))
          }
        }
        return nil
      } catch {
        ready = nil
        throw error
      }
    }

    mutating func next() async throws -> RecordedEvent? { try await next(isolation: nil) }
  }

  func makeAsyncIterator() -> AsyncIterator { AsyncIterator(source: self) }

  private func step(_ feed: EventFeed) throws -> ArraySlice<Result<RecordedEvent, any Error>>? {
    switch try feed.step() {
    case .end: return nil
    case .idle: return book.admin.isOpen ? [] : nil
    case .events(let batch):
      // A disconnected node may have missed an erasure.
      try book.store.queries.checkIsCurrent()
      return batch.events.map { event in Result { try batch.recorded(event) } }[...]
    }
  }
}

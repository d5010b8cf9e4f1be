import TallybookCore

extension TestBook {
  /// Passes undelivered events to `handler` until none is left, including events from the handler's own
  /// commands. If the handler throws, this method throws too, and the next call starts at that event.
  public func deliver(
    _ name: String, to types: [any BookEvent.Type]? = nil, handler: (RecordedEvent) async throws -> Void
  ) async throws {
    try await asBook.subscribe(name, to: types, policy: .once, handler: handler)
  }
}

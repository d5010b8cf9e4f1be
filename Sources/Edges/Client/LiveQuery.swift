import Observation

/// A live query as the model of a SwiftUI view. It is up to date for as long as `run()` runs.
@MainActor @Observable
public final class LiveQuery<Query: BookQuery> {
  /// The server's answer, or at first the cached one. Nil before any answer, and after a refusal.
  public private(set) var result: Query.Result?
  /// Whether the result may be out of date: it is from the cache, or the connection has been lost.
  public private(set) var isStale = true
  /// The queued commands that the result does not reflect yet, in order. The view can show them
  /// optimistically.
  public private(set) var pending: [QueuedCommand] = []
  /// The refusal that ended `run()`, for example because the login ended.
  public private(set) var refusal: Refusal?

  private let query: Query
  private let book: RemoteBook
  private let types: [any BookCommand.Type]

  /// Creates a model that has no result yet.
  ///
  /// - Parameters:
  ///   - query: The query to follow.
  ///   - book: The book to ask.
  ///   - types: The types of command that affect the result, and so belong in `pending`.
  public init(_ query: Query, in book: RemoteBook, pending types: [any BookCommand.Type] = []) {
    self.query = query
    self.book = book
    self.types = types
  }

  /// Follows the query until the task is cancelled or the query is refused. Call it from a view's `task`.
  public func run() async {
    refusal = nil
    do {
      for try await snapshot in book.snapshots(of: query, pending: types) {
        (result, isStale, pending) = (snapshot.result, snapshot.isStale, snapshot.pending)
      }
    } catch {
      (result, pending, refusal) = (nil, [], error as? Refusal)
    }
    isStale = true
  }
}

extension Feature {
  /// Every standard feature, each listed after the features that it builds on.
  package static let standard: [Feature] = [
    .accounts,
    .friends,
    .shows,
    .feeds,
    .quizzes,
    .health,
    .focus,
    .places,
    .leaderboards,
    .notifications,
    .overview,
  ]

  /// The features of a book: those in `only`, or else the standard features, plus the program's `own`.
  package static func list(only: [Feature]?, adding own: [Feature]) -> [Feature] {
    only.map { Feature.only($0 + own) } ?? standard + own
  }

  /// The features for a program that opens an existing store. A program that names no features, such as
  /// `tally`, uses those that the store was last opened with. So it adds no projections to the views of a
  /// running book.
  package static func list(only: [Feature]?, adding own: [Feature], forStoreAt path: String) -> [Feature] {
    guard only == nil, own.isEmpty, let chosen = Folder(path).chosenFeatures else {
      return list(only: only, adding: own)
    }
    return (standard + [.hostUsers]).filter { chosen.contains($0.name) }
  }
}

extension Book {
  /// Opens the store in a directory, with the standard features and any of your own.
  ///
  /// - Parameters:
  ///   - path: The store's directory.
  ///   - create: Whether to make an empty store if there is none.
  ///   - features: Your own features. Once a store holds their events, only a program that has them can write
  ///     to it.
  ///   - clock: Gives the time at which commands are recorded, and the "now" of rules and queries.
  ///   - hooks: Where log messages and measurements go.
  /// - Returns: The book, with its views up to date.
  /// - Throws: A `StoreError`.
  public static func open(
    at path: String, create: Bool = true, features: [Feature] = [],
    clock: @escaping @Sendable () -> Timestamp = { .now }, hooks: BookHooks = BookHooks()
  ) async throws -> Book {
    try await open(
      at: path, create: create, allFeatures: Feature.standard + features, clock: clock, hooks: hooks)
  }
}

extension Book {
  /// Opens the store in a directory with just these features, and those that they require.
  ///
  /// A store can gain features at any time, and can lose one that has written no event. If its log holds an event
  /// of a feature that is left out, the book does not open.
  ///
  /// - Parameters:
  ///   - path: The store's directory.
  ///   - create: Whether to make an empty store if there is none.
  ///   - features: Standard features and your own, in any order.
  ///   - clock: Gives the time at which commands are recorded, and the "now" of rules and queries.
  ///   - hooks: Where log messages and measurements go.
  /// - Returns: The book, with its views up to date.
  /// - Throws: A `StoreError`.
  public static func open(
    at path: String, create: Bool = true, only features: [Feature],
    clock: @escaping @Sendable () -> Timestamp = { .now }, hooks: BookHooks = BookHooks()
  ) async throws -> Book {
    try await open(at: path, create: create, allFeatures: Feature.only(features), clock: clock, hooks: hooks)
  }
}

extension Folder {
  fileprivate static let featuresFile = "features"

  /// The names of the features that the store was last opened with, if they were chosen with `only:`.
  package var chosenFeatures: [String]? {
    text(of: Self.featuresFile)?.split(separator: "\n").map(String.init)
  }
}

extension Store {
  /// Prepares the views for the catalog's features, and updates the store's record of the chosen features.
  package func prepareForFeatures(progress: ProgressReport? = nil) throws {
    if catalog.isSelection {
      try events.checkKnowsEveryEvent()
      if !folder.isBackup { try dropOtherProjections(progress: progress) }
    }
    try prepareViews(progress: progress)
    guard !folder.isBackup else { return }

    let (names, noted) = (catalog.vocabularies.map(\.name), folder.chosenFeatures)
    if catalog.isSelection, names != noted {
      let draft = Folder.featuresFile + ".new"
      try locks.named("features").holding {
        try folder.write(names.map { $0 + "\n" }.joined(), to: draft)
        try folder[draft].move(to: folder[Folder.featuresFile])
      }
    } else if let noted, !names.allSatisfy(noted.contains) {
      try folder[Folder.featuresFile].remove()
    }
  }

  /// Drops the projections of features that this book lacks, because its erasures could not update them.
  private func dropOtherProjections(progress: ProgressReport?) throws {
    func overfullViews() throws -> Generation? {
      guard let live = try views.directory.linked() else { return nil }
      let own = Dictionary(uniqueKeysWithValues: catalog.projections.map { ($0.name, $0.version) })
      // Leave the views alone if a later release has built them.
      guard own.allSatisfy({ live.versions[$0.key, default: 0] <= $0.value }) else { return nil }
      return live.versions.keys.allSatisfy(own.keys.contains) ? nil : live
    }
    guard try overfullViews() != nil else { return }
    try locks.maintenance().holding {
      guard let live = try overfullViews() else { return }
      try views.replace(progress: progress) {
        try views.directory.build(in: $0, from: live, progress: progress)
      }
    }
  }
}

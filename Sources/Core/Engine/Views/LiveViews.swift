import Synchronization
import TallybookLog

/// Finding the current views, and keeping them up with the log.
extension Store {
  /// The symbolic link in `views/` that names the current generation.
  static let currentLink = "current"

  /// The generation that the link names, if it can be trusted. It may have stale projections.
  func linkedGeneration() throws -> Generation? {
    guard let name = viewsFolder.link(Self.currentLink) else { return nil }
    return try openViews.withLock { open in
      if open?.name == name, open?.generation.environment.hasFailed == false { return open?.generation }
      open = nil
      do {
        open = (name, try Generation(in: viewsFolder[name], storeID: log.storeID, catalog: catalog))
      } catch let error as StoreError
        where error.kind == .damaged || viewsFolder.link(Self.currentLink) != name
      {
        return nil
      }
      return open?.generation
    }
  }

  /// Has views folded anew by whoever needs them next. The caller holds the writer lock.
  func discard(_ generation: Generation) throws {
    if viewsFolder.link(Self.currentLink) == generation.folder.name {
      try viewsFolder[Self.currentLink].remove()
    }
  }

  /// Views that can be used, folded anew first if they are missing, outdated or from another boot.
  func currentGeneration(progress: ProgressReport? = nil) throws -> Generation {
    while true {
      if let generation = try linkedGeneration(), generation.stale.isEmpty { return generation }
      try recover(progress: progress)
    }
  }

  /// Runs `body` with the writer lock, on views that no swap can replace meanwhile.
  func locked<Result>(_ body: (Generation) throws -> Result) throws -> Result {
    while true {
      let generation = try currentGeneration()
      let result = try lock.holding { try linkedGeneration() === generation ? [body(generation)] : [] }
      if let result = result.first { return result }
    }
  }

  /// Runs `body` as the book's only writer, on any machine, with a log that holds every commit so far.
  func lockedForCommands<Result>(_ body: (Generation) throws -> Result) throws -> Result {
    guard let node else {
      return try locked { generation in
        try checkHasNotMoved()
        return try body(generation)
      }
    }
    // Other machines should not wait for views to be folded anew.
    _ = try currentGeneration()
    return try node.writing(to: self) { try locked(body) }
  }

  /// Folds what the log has and the views lack. The caller holds the writer lock.
  @discardableResult
  func catchUp(_ generation: Generation, progress: ProgressReport? = nil) throws -> LogHead {
    try writer.settle(generation, in: self)
    let head = try log.read { try $0.head }
    guard try generation.read({ try $0.mark }) != head.mark else { return head }
    try checkCanWrite(generation)
    try generation.markUnflushed()
    try notingFoldFailure {
      try Replay(store: self, generation: generation, progress: progress).run(through: head.mark)
    }
    lock.setViewsLag(false)
    return head
  }

  /// Runs `body` on views that hold every acknowledged command, and gives it their position.
  func readViews<Result>(_ body: (ViewState, _ position: Int) throws -> Result) throws -> Result {
    try node?.checkRunning()
    if !hasBeenRead.load(ordering: .relaxed) { hasBeenRead.store(true, ordering: .relaxed) }
    let end = try log.read { try $0.lastPosition }
    let result = try currentGeneration().read { views in
      let position = try views.mark.position
      return position >= end ? [try body(views, position)] : []
    }
    if let result = result.first { return result }

    do {
      // A writer who holds the lock has not acknowledged what the views lack, unless it has said so.
      if lock.viewsLag {
        try locked { _ = try catchUp($0) }
      } else {
        try lock.ifFree {
          if let linked = try linkedGeneration(), linked.stale.isEmpty { try catchUp(linked) }
        }
      }
    } catch let error as StoreError where error.kind == .unavailable {
      return try readAheadOfViews(after: error, body)
    }
    return try currentGeneration().read { try body($0, $0.mark.position) }
  }

  /// Where views cannot be written, as on a full disk, folds what they lack in memory, for this one read.
  func readAheadOfViews<Result>(
    after failure: StoreError, _ body: (ViewState, _ position: Int) throws -> Result
  ) throws -> Result {
    let generation = try currentGeneration()
    return try generation.draft { views in
      let head = try log.read { try $0.head.mark }
      let keys = try? Replay(store: self, generation: generation).foldSlice(into: views, toward: head)
      guard keys != nil, try views.mark == head else { throw failure }
      return try body(views, views.mark.position)
    }
  }

  /// Refuses where this build would leave out something that another has put into the store.
  func checkCanWrite(_ generation: Generation?) throws {
    for (type, version) in try log.read({ try $0.types })
    where catalog.event(named: type, version: version) == nil {
      throw StoreError.unknownEvent(type, version: version)
    }
    if let name = generation?.foreignProjection {
      throw StoreError(
        .incompatible,
        "The views hold projection \(name.quoted), which this build lacks or has in an older version. "
          + "Use a build that has it, or delete \(viewsFolder.path) to go on without it.")
    }
  }

  func divergence(of path: String, at position: Int, logAt end: Int) -> StoreError {
    StoreError(
      .damaged,
      "\(path), at position \(position), comes from a history that the log, at \(end), does not hold. "
        + "If the log was cut short or damaged, restore a backup. If it is as it should be, delete \(path).")
  }

  /// Keeps the last failure of a fold where `status` finds it, until one succeeds.
  func notingFoldFailure(_ body: () throws -> Void) throws {
    do {
      try body()
      try? viewsFolder[Self.failureNote].remove()
    } catch let failure as FoldFailure {
      // The cause may quote personal data, so it is not written down.
      try? viewsFolder.write(
        "\(failure.projection)\n\(failure.position)\n\(failure.type)", to: Self.failureNote)
      throw StoreError(.unavailable, failure.description)
    }
  }

  static let failureNote = "failure"
}

import TallybookLog

extension PurgeStep {
  /// Purges the views' free pages, the snapshots and the scratch folder.
  package static let views = PurgeStep("views") { store, request in
    try store.maintenance.purge(
      erasures: request.erasures, patience: request.patience, progress: request.progress)
  }
}

extension Maintenance {
  /// Removes every byte of erased users' data from the store's files. LMDB keeps deleted data in its free pages, so the
  /// views are copied row by row, and all snapshots are replaced by a snapshot of the copy.
  ///
  /// Other processes cannot write the data back from memory: a memtable is flushed only to the views that it was built
  /// on, and those views have been unlinked.
  ///
  /// - Parameters:
  ///   - erasures: How many of the log's erasures the purge must cover; by default all.
  ///   - patience: How long to wait for a lock; by default as long as it takes.
  ///   - progress: Called as the work advances.
  /// - Throws: A `StoreError`, or `PurgeStep.Postponed` when `patience` runs out.
  package func purge(erasures: Int = .max, patience: Duration? = nil, progress: ProgressReport? = nil) throws
  {
    // Copy only from views that have folded the erasures. Otherwise the copy would fold them, and keep the
    // erased data in its own free pages. Flushing the views blocks writers, so they are flushed only if they
    // lack an erasure.
    let isDone = try locks.maintenance().holding(patience: patience) {
      guard let live = try views.directory.linked(), live.stale.isEmpty,
        let folded = try? live.begin().core.erased, folded >= erasures
      else { return false }
      try replaceAll(withCopyOf: live, patience: patience, progress: progress)
      return true
    }
    guard !isDone else { return }
    try withCurrentViews(patience: patience, progress: progress) {
      try replaceAll(withCopyOf: $0, patience: patience, progress: progress)
    }
  }

  private func replaceAll(withCopyOf live: Generation, patience: Duration?, progress: ProgressReport?) throws
  {
    let directory = views.directory
    try live.checkCanWrite(events)
    // The newest snapshot stays until it is replaced, so that a power cut meanwhile does not force a replay of the
    // whole log.
    let newest = Array(snapshots.all.prefix(1))
    let hadSnapshots = try snapshots.dropAll(except: newest) + newest.count > 0
    try views.replace(progress: progress) { folder in
      do { return try live.copy(to: folder, events: events, progress: progress) } catch {
        // Drop the snapshots: damaged views must not be recovered from them, and a full disk needs their space.
        try folder.remove()
        try snapshots.dropAll()
        return try directory.build(in: folder, from: live, progress: progress)
      }
    }
    try directory.removeOtherGenerations()
    if hadSnapshots { try replaceSnapshots() }
    try scratch.clear(patience: patience.map { max($0, .seconds(2)) })
    // An interrupted purge may have removed the snapshots without flushing their folder.
    for folder in [directory.folder.parent, directory.folder, snapshots.folder] where folder.exists {
      try folder.flush()
    }
  }

  private func replaceSnapshots() throws {
    let taken = Result { try snapshots.take(of: views.directory.linked()) }
    try snapshots.dropAll(except: snapshots.all.filter { $0.position == (try? taken.get()) })
    _ = try taken.get()
  }
}

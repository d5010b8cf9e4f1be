import TallybookLog

/// Rebuilds a store's views and manages its snapshots, while other callers go on using the store.
package struct Maintenance {
  let events: EventLog
  let views: LiveViews
  let snapshots: SnapshotDirectory
  let scratch: ScratchDirectory
  let locks: Locks
  let auditor: Auditor
  let warn: Store.Warning

  /// Folds the named projections, or all of them, again from position 1, without blocking readers or writers.
  package func rebuild(_ names: [String] = [], progress: ProgressReport? = nil) throws {
    let known = events.catalog.projectionNames
    let chosen = try names.map { name in
      guard let index = known.firstIndex(of: name) else {
        throw Refusal.invalid(
          "unknown_projection", "There is no projection \(name.quoted).\(name.suggestion(among: known))")
      }
      return index
    }
    try events.log.verifyReceipts(of: events.head)
    let directory = views.directory
    try locks.maintenance().holding(waitingWith: progress) {
      let notice = try RebuildNotice(of: names.isEmpty ? known : names, in: locks.folder)
      defer { notice.withdraw() }
      let progress = notice.relaying(to: progress)
      let live = try directory.linked()
      try live?.checkCanWrite(events) ?? events.checkKnowsEveryEvent()
      // Views that are ahead of the log are the only evidence that the log has lost events.
      if let mark = try? live?.mark { try events.checkHolds(mark, of: directory.folder.path) }
      try views.replace(progress: progress) { folder in
        // The other projections are copied only if their pages are undamaged.
        if let live, !names.isEmpty, (try? live.environment.checkAllPages()) != nil {
          return try directory.build(in: folder, from: live, refolding: Set(chosen), progress: progress)
        }
        let fresh = try ViewBuffer(
          .create(in: folder, storeID: events.storeID, catalog: events.catalog), events: events)
        for (snapshot, _) in try auditor.compareSnapshots(along: fresh, progress: progress) {
          warn("Snapshot \(snapshot.folder.path) differs from the log, and is removed.")
          try snapshots.drop(snapshot.folder)
        }
        try fresh.flushAll()
        return fresh.generation
      }
      // A snapshot may have the same fault as the rebuilt projection, and only a full rebuild can check that.
      if !names.isEmpty, try snapshots.dropAll() > 0 { try snapshots.take(of: directory.linked()) }
    }
  }

  /// Takes a snapshot of the current views without blocking writers, and returns its position.
  @discardableResult
  package func createSnapshot() throws -> Int {
    do { return try withCurrentViews(snapshots.take) } catch let error as StoreError
      where error.kind == .damaged
    {
      // If the copy found the views damaged, they are rebuilt before this second attempt.
      return try withCurrentViews(snapshots.take)
    }
  }

  /// Drops the snapshots that are invalid or that the retention rule does not keep, or all but the newest
  /// `keeping`. Returns how many were dropped.
  @discardableResult
  package func pruneSnapshots(keeping count: Int? = nil) throws -> Int {
    try locks.maintenance().holding { try snapshots.prune(keeping: count) }
  }

  /// Runs `body` under the maintenance lock, on views that have every commit so far flushed to LMDB.
  func withCurrentViews<Result>(
    patience: Duration? = nil, progress: ProgressReport? = nil, _ body: (Generation) throws -> Result
  ) throws -> Result {
    while true {
      let position = try views.flush(progress: progress).mark.position
      let result: Result? = try locks.maintenance().holding(patience: patience) {
        // A rebuild that held the lock before may have left views at an earlier position.
        guard let live = try views.directory.linked(), try live.mark.position >= position else { return nil }
        return try body(live)
      }
      if let result { return result }
    }
  }
}

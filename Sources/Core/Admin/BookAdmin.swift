extension Book {
  /// The operator's jobs: status, rebuilds, snapshots, audits, backups, exports and purges.
  public var admin: BookAdmin { BookAdmin(store, purger: purger, hooks: hooks) { try self.checkIsOpen() } }
}

/// The operator's jobs on a book. `tally` runs the same jobs.
///
/// Each job runs on its own thread, while other callers go on reading and writing. If its task is cancelled,
/// the job throws `CancellationError` at its next step and leaves the store consistent. Closing the book ends
/// the job in the same way, with a `Refusal`. A failure of the store is thrown as a `StoreError`.
public struct BookAdmin: Sendable {
  /// Called on the job's thread with the number of events done and the total. Each pass of a job counts from zero.
  public typealias Progress = @Sendable (_ done: Int, _ total: Int) -> Void

  package let store: Store
  let hooks: BookHooks
  private let purger: Purger?
  private let checkIsOpen: @Sendable () throws -> Void

  package init(
    _ store: Store, purger: Purger?, hooks: BookHooks, checkIsOpen: @escaping @Sendable () throws -> Void = {}
  ) {
    (self.store, self.purger, self.hooks, self.checkIsOpen) = (store, purger, hooks, checkIsOpen)
  }

  /// The store's state. It changes nothing, and reads neither the whole log nor any backup.
  public func status() async throws -> BookStatus {
    try await run("status", nil) { _ in try BookStatus(of: store) }
  }

  // MARK: - Views

  /// Folds the named projections, or all of them, again from position 1. The live views stay in use until the
  /// new views replace them.
  public func rebuild(_ projections: [String] = [], progress: Progress? = nil) async throws {
    try await run("rebuild", progress) { try store.maintenance.rebuild(projections, progress: $0) }
  }

  /// Takes a snapshot of the views, and returns its position.
  @discardableResult
  public func createSnapshot() async throws -> Int {
    try await run("snapshot", nil) { _ in try store.maintenance.createSnapshot() }
  }

  /// The snapshots, oldest first. Each snapshot is read in full, to check that it is valid.
  public func snapshots() async throws -> [SnapshotSummary] {
    try await run("snapshots", nil) { progress in
      try store.snapshots.all.reversed().map { snapshot in
        try progress(0, 0)
        return SnapshotSummary(
          position: snapshot.position, bytes: snapshot.size, fault: store.snapshots.fault(in: snapshot))
      }
    }
  }

  /// Drops the snapshots that are invalid or no longer needed, or all but the newest `count`. Returns how
  /// many were dropped.
  @discardableResult
  public func pruneSnapshots(keeping count: Int? = nil) async throws -> Int {
    guard count ?? 0 >= 0 else {
      throw Refusal.invalid("bad_value", "The number of snapshots to keep is negative.")
    }
    return try await run("prune", nil) { _ in try store.maintenance.pruneSnapshots(keeping: count) }
  }

  // MARK: - Audits

  /// Checks every record, the tree, the keys, the cursors and the picture files, and that the log extends a checkpoint
  /// if one is given.
  ///
  /// Returns the point up to which the store was verified, or throws a `StoreError` that says where the first
  /// damage is.
  @discardableResult
  public func verify(extending checkpoint: Checkpoint? = nil, progress: Progress? = nil) async throws
    -> Checkpoint
  {
    try await run("verify", progress) { try store.verifyAndNote(extending: checkpoint, progress: $0) }
  }

  /// Folds the log from the start, and returns the first few rows of each table in which the views or a
  /// snapshot differ.
  public func replay(progress: Progress? = nil) async throws -> [ViewDifference] {
    try await run("replay", progress) { try store.replayAndNote(progress: $0) }
  }

  /// The log's current length and root. Keep the checkpoint on another machine.
  public func checkpoint() async throws -> Checkpoint {
    try await run("checkpoint", nil) { _ in try store.audit.checkpoint() }
  }

  /// A proof that the event at a position is in a checkpoint's log. The default is the current checkpoint.
  public func proof(of position: Int, in checkpoint: Checkpoint? = nil) async throws -> InclusionProof {
    try await run("proof", nil) { _ in
      try store.audit.proof(of: position, in: checkpoint ?? store.audit.checkpoint())
    }
  }

  // MARK: - Backups

  /// Makes a verified backup in a new folder, or updates an earlier backup of this store. Returns the
  /// backup's position.
  ///
  /// If the job is interrupted, a new backup leaves nothing behind, and an earlier backup can still be
  /// restored. If a picture's file is damaged or missing in both the store and the backup, the backup is
  /// kept, and a `StoreError` names the file.
  @discardableResult
  public func backup(to path: String, progress: Progress? = nil) async throws -> Int {
    try await run("backup", progress) { try store.backUp(to: path, progress: $0) }
  }

  /// Applies this book's erasures, now and in future, to a backup that was moved or copied.
  public func rememberBackup(at path: String) async throws {
    try await run("remember", nil) { _ in try store.backups.remember(path) }
  }

  /// Stops applying erasures to a backup, for example because the backup was deleted.
  public func forgetBackup(at path: String) async throws {
    try await run("forget", nil) { _ in try store.backups.forget(path) }
  }

  /// Makes a new store at `path` from a backup, with this book's features, and leaves this book unchanged.
  /// Events after `point` are left out, but later erasures still apply. If the store is lost, use
  /// `Book.restore`, which needs no open book.
  @discardableResult
  public func restore(
    from backup: String, to path: String, upTo point: HistoryPoint? = nil, progress: Progress? = nil
  )
    async throws -> Restoration
  {
    try await run("restore", progress) {
      try Store.restore(
        backup, at: path, upTo: point, origin: store.folder.path, catalog: store.catalog,
        sharing: store.node?.driver,
        progress: $0)
    }
  }

  package static func restore(
    from backup: String, to path: String, upTo point: HistoryPoint?, erasures: [UserID]?, origin: String?,
    catalog: Catalog, sharing driver: (any SharedLog.Type)?, progress: Progress?
  ) async throws -> Restoration {
    try await Job().run(progress) {
      try Store.restore(
        backup, at: path, upTo: point, erasures: erasures, origin: origin, catalog: catalog, sharing: driver,
        progress: $0)
    }
  }

  // MARK: - Personal data

  /// Writes all of a user's data to a file, as JSON. The file is written atomically, replaces any existing
  /// file, and is readable only by its owner.
  public func export(_ user: UserID, to path: String, progress: Progress? = nil) async throws {
    try await run("export", progress) { try store.export(user, toFile: path, progress: $0) }
  }

  package func export(_ user: UserID, line: @escaping @Sendable (String) throws -> Void) async throws {
    try await run("export", nil) { try store.export(user, progress: $0, line: line) }
  }

  /// Every user who is known to be erased.
  public func erasures() async throws -> [UserID] {
    try await run("erasures", nil) { _ in try store.erasures() }
  }

  /// Removes the last bytes of erased users' data now. An open book also does this automatically after each erasure.
  public func purge(progress: Progress? = nil) async throws {
    try await run("purge", progress) {
      try store.folder.checkIsNoBackup()
      try (purger ?? Purger(store, steps: [.views, .backups])).purge(progress: $0)
    }
  }

  // MARK: - Running jobs

  var isOpen: Bool { (try? checkIsOpen()) != nil }

  package func run<Result: Sendable>(
    _ name: String, _ progress: Progress?,
    _ work: @escaping @Sendable (@escaping ProgressReport) throws -> Result
  ) async throws -> Result {
    try await run(name, as: Job(), progress, work)
  }

  func run<Result: Sendable>(
    _ name: String, as job: Job, _ progress: Progress?,
    _ work: @escaping @Sendable (@escaping ProgressReport) throws -> Result
  ) async throws -> Result {
    try await hooks.timing("job", name) {
      try await job.run(progress, while: checkIsOpen) { report in
        let result = try work(report)
        // A short job may not have reported any progress.
        if let progress, let end = try? store.position, end > 0 { progress(end, end) }
        return result
      }
    }
  }

  /// Returns false as soon as the task is cancelled, and within a second of the book's closing.
  func pause(for length: Duration) async -> Bool {
    let end = ContinuousClock.now + length
    repeat {
      guard (try? await Task.sleep(until: min(end, .now + .seconds(1)))) != nil, isOpen else { return false }
    } while .now < end
    return true
  }
}

/// A snapshot of a book's views.
public struct SnapshotSummary: Sendable {
  /// The position of the snapshot's last event.
  public let position: Int
  /// Its size on the disk.
  public let bytes: Int
  /// Why the snapshot cannot be used, such as "is damaged"; nil if it is valid.
  public let fault: String?
}

import TallybookLog

/// A backup that is updated continuously. The cost of an update depends only on what is new.
struct RunningBackup: Sendable {
  let store: Store
  let path: String
  /// The backup's mark after the last update, and the number of copied key slots that only an erasure can
  /// still change.
  private var last: (mark: LogMark, settledSlots: Int)?

  init(of store: Store, at path: String) { (self.store, self.path) = (store, Folder(path).absolute.path) }

  /// - Parameters:
  ///   - mayReadViews: False once the store is closed, since a read would open the views again.
  ///   - progress: Called as the work advances.
  /// - Throws: A `Refusal`, a `StoreError`, or what `progress` throws.
  mutating func update(mayReadViews: Bool, progress: ProgressReport?) throws {
    guard let update = try BackupUpdate(of: store, at: path) else {
      // The background audit checks the pictures, so that a lost file cannot hold up the log.
      try store.copy(to: path, progress: progress)
      last = nil
      return try self.update(mayReadViews: mayReadViews, progress: progress)
    }
    let settled = try update.mark == last?.mark ? last?.settledSlots : nil
    // These users' events are in the log before the update reads its head.
    let enrolled = mayReadViews ? try? store.views.read { views, _ in try views.core.enrolled } : nil
    last = (try update.run(settledSlots: settled, progress: progress), enrolled ?? settled ?? 0)
    try update.copyPictures(onlyChanged: enrolled != nil)
    if !update.target.isRunningBackup {
      try BackupLabel(origin: store.folder, running: update.target.identity).write(to: update.target)
    }
    store.notes.write(.backup, path: path)
  }
}

extension Folder {
  /// Whether this folder is a running backup, and so receives every erasure of its store. False for a copy of such a
  /// backup.
  var isRunningBackup: Bool { identity != nil && BackupLabel(in: self)?.running == identity }

  /// Identifies the folder, even when its disk is mounted elsewhere.
  fileprivate var identity: String? { fileID.map { "\($0.inode) \(canonical.name)" } }
}

extension BookAdmin {
  /// The time between updates, which grows while they fail.
  private static let backupIntervals = Duration.seconds(1)...Duration.seconds(30)

  /// Keeps a backup within seconds of the log, until its task is cancelled or the book is closed. The backup
  /// is then updated a last time.
  ///
  /// A running backup receives its store's erasures, so a restore needs no list of them. A failed update is
  /// logged, shows in `status`, and is retried.
  ///
  /// - Parameter path: An earlier backup of this store, or the folder for a new backup.
  public func keepBackup(in path: String) async {
    var backup = RunningBackup(of: store, at: path)
    var (failures, lastFailure): (Int, String?) = (0, nil)
    repeat {
      do {
        backup = try await run("backup", nil) { [backup] progress in
          var backup = backup
          try backup.update(mayReadViews: true, progress: progress)
          store.notes.remove(.backupFailure)
          return backup
        }
        if lastFailure != nil { hooks.log(.info, "The backup in \(path) is up to date again.") }
        (failures, lastFailure) = (0, nil)
      } catch {
        guard !Task.isCancelled, isOpen else { break }
        try? await offPool {
          store.notes.write(.backupFailure, problem: "The running backup fails. The log says why.")
        }
        if exchange(&lastFailure, with: "\(error)") != "\(error)" {
          hooks.log(.error, "The backup in \(path) is falling behind: \(error)")
        }
        failures += 1
      }
    } while await pause(for: Self.backupIntervals.delay(afterFailures: failures + 1))
    await finish(backup)
  }

  private func finish(_ backup: RunningBackup) async {
    do {
      try await offPool {
        // Making the first, full backup now would delay the program's exit for too long.
        guard Folder(backup.path).isBackup else { return }
        if !isOpen { store.finishCommands() }
        var backup = backup
        try backup.update(mayReadViews: false, progress: nil)
      }
    } catch {
      hooks.log(.error, "The backup in \(backup.path) may lack the last events: \(error)")
    }
  }

  /// Throws if the path can never hold a backup. A missing or failing disk is accepted, since it may come
  /// back.
  package func checkCanKeepBackup(in path: String) async throws {
    try await offPool {
      do { _ = try BackupUpdate(of: store, at: path) } catch let error as StoreError
        where error.kind != .exists
      {}
    }
  }
}

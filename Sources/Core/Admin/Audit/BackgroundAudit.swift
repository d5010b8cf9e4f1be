/// Audits whose outcome is recorded for `status`.
extension Store {
  func verifyAndNote(extending checkpoint: Checkpoint? = nil, progress: ProgressReport?) throws -> Checkpoint
  {
    let sound: Checkpoint
    do { sound = try audit.verify(extending: checkpoint, progress: progress) } catch let error as StoreError
      where error.kind == .damaged && checkpoint == nil
    {
      // Damage is recorded only without a checkpoint, since a wrong checkpoint causes the same error.
      notes.write(
        .logAudit, problem: "The last audit found damage in the store. 'tally audit verify' says where.")
      throw error
    }
    let faults = try pictureAudit.faults(progress: progress)
    notes.write(.logAudit, problem: faults.isEmpty ? nil : MaintenanceNotes.pictureFinding)
    guard !faults.isEmpty else { return sound }
    let remedy =
      folder.isBackup
      ? "Delete those files, and run 'tally backup' on it again, which takes them from the store."
      : PictureAudit.remedy + (node == nil ? "" : " A node fetches a file again if you delete it.")
    throw StoreError(.damaged, "The log of \(folder.path) is sound, but \(faults.summary) \(remedy)")
  }

  func replayAndNote(progress: ProgressReport?, rest: @escaping () -> Void = {}) throws -> [ViewDifference] {
    do {
      let differences = try audit.replay(progress: progress, rest: rest)
      notes.write(.viewAudit, problem: differences.finding)
      return differences
    } catch let error as StoreError where error.kind == .damaged {
      notes.write(
        .viewAudit, problem: "The last audit of the views met damage. 'tally audit replay' says where.")
      throw error
    }
  }

  /// A backup update verifies only the records that it adds, so only this check finds damage in older
  /// records. An unreachable backup is skipped.
  fileprivate func verifyLastBackup(progress: ProgressReport?) throws {
    guard let path = notes[.backup]?.path, case let backup = Folder(path), backup.isBackup else {
      return notes.remove(.backupAudit)
    }
    let faults: [PictureFault]
    do {
      let sound = try Store(at: path, catalog: catalog, warn: warn).audit.verifyLogAndKeys(progress: progress)
      faults = try pictureAudit.faults(inBackup: backup, through: sound.position, progress: progress)
    } catch let error as StoreError {
      guard error.kind == .damaged, backup.isBackup else { return }
      notes.write(.backupAudit, problem: "The latest backup is damaged. Delete it, and make a new one.")
      throw StoreError(.damaged, "The backup in \(path) is damaged. Delete it, and make a new one. \(error)")
    }
    guard backup.isBackup else { return }
    notes.write(.backupAudit, problem: faults.isEmpty ? nil : MaintenanceNotes.backupPictureFinding)
    guard !faults.isEmpty else { return }
    throw StoreError(
      .damaged,
      "In the backup in \(path), \(faults.summary) Run 'tally backup' on it again, which takes those files from the store."
    )
  }

  /// Whether the disk has room for a second copy of the views, and the same amount again for the log.
  var hasRoomToCopyViews: Bool { folder.freeSpace ?? .max > 2 * folder["views"].size }
}

extension [ViewDifference] {
  /// A summary of the differences. It leaves out the rows' keys, which may be personal.
  fileprivate var finding: String? {
    guard !isEmpty else { return nil }
    let names = Set(map(\.projection)).sorted().joined(separator: " ")
    return "The views differ from the log. Run 'tally rebuild \(names)', and then 'tally audit replay'."
  }
}

extension BookAdmin {
  /// Audits the log, the views and the latest backup in the background, until its task is cancelled or the
  /// book is closed. The audit runs a tenth of the time. Its findings are logged, and show in `status`.
  ///
  /// The method checks whether an audit is due once an hour, or once in each `interval` if that is shorter.
  /// An audit by any process counts, unless that audit found a problem.
  ///
  /// - Parameter interval: The time from the end of one audit to the next; a second at least.
  public func keepAuditing(every interval: Duration = .seconds(86_400)) async {
    while await pause(for: max(.seconds(1), min(interval, .seconds(3600)))) {
      guard (try? await offPool { isAuditDue(every: interval) }) == true else { continue }
      let results = [
        await auditGently("the log") { job, progress in
          _ = try store.verifyAndNote(progress: job.resting(before: progress))
        },
        await auditGently("the views") { job, progress in
          guard store.hasRoomToCopyViews else {
            throw StoreError(.unavailable, "The disk has no room for a second copy of them.")
          }
          let differences = try store.replayAndNote(progress: progress, rest: job.rest)
          if let finding = differences.finding { throw StoreError(.damaged, finding) }
        },
        await auditGently("the backup") { job, progress in
          try store.verifyLastBackup(progress: job.resting(before: progress))
        },
      ]
      if !results.contains(false) { hooks.log(.info, "The audit has found nothing wrong.") }
    }
  }

  private func isAuditDue(every interval: Duration) -> Bool {
    guard let last = store.notes.lastAudit, store.notes.findings.isEmpty else { return true }
    // An audit is also due if the clock was set back.
    let age = Duration.milliseconds(store.clock().milliseconds - last.milliseconds)
    return age >= interval || age < .zero
  }

  /// Returns whether the audit passed.
  private func auditGently(
    _ subject: String, _ audit: @escaping @Sendable (Job, @escaping ProgressReport) throws -> Void
  ) async -> Bool {
    let job = Job()
    do {
      try await run("audit", as: job, nil) { try audit(job, $0) }
      return true
    } catch {
      if !Task.isCancelled, isOpen { hooks.log(.error, "The audit of \(subject) has failed: \(error)") }
      return false
    }
  }
}

extension Job {
  fileprivate func resting(before progress: @escaping ProgressReport) -> ProgressReport {
    { [self] done, total in
      rest()
      try progress(done, total)
    }
  }
}

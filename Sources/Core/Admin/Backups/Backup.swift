import TallybookLog

/// A backup is a store without views: a prefix of the log, and the keys of the users who have not been erased.
extension Store {
  /// Makes a verified copy in a new folder, or updates an earlier backup, without blocking writers. Returns
  /// the backup's position.
  ///
  /// If a picture's file is damaged or missing in both the store and the backup, the backup is kept and the
  /// call throws.
  @discardableResult
  package func backUp(to path: String, progress: ProgressReport? = nil) throws -> Int {
    // An update checks only the new pictures, unless some pictures are known to be damaged.
    let isSuspect = notes.findings.contains {
      [MaintenanceNotes.pictureFinding, MaintenanceNotes.backupPictureFinding].contains($0)
    }
    let (start, position) = try copy(to: path, progress: progress)
    let backup = Folder(path).absolute.canonical
    var faults = try pictureAudit.faults(
      inBackup: backup, after: isSuspect ? 0 : start, through: position, progress: progress)
    if !faults.isEmpty {
      faults = try lock(ofBackup: backup).holding { try pictureAudit.mend(faults, inBackup: backup) }
    }
    guard faults.isEmpty else {
      notes.write(.logAudit, problem: MaintenanceNotes.pictureFinding)
      throw StoreError(
        .damaged,
        "The backup in \(path) was made and can be restored, but in both it and the store \(faults.summary) "
          + PictureAudit.remedy)
    }
    if notes[.backupAudit]?.problem == MaintenanceNotes.backupPictureFinding { notes.remove(.backupAudit) }
    return position
  }

  /// Held while an update writes to the backup.
  func lock(ofBackup backup: Folder) throws -> File {
    try locks.named("backup-\(backup.path.blake2b.prefix(16))")
  }

  /// `backUp` without the check of the pictures. Returns the backup's position before and after.
  @discardableResult
  func copy(to path: String, progress: ProgressReport?) throws -> (start: Int, end: Int) {
    let update = try BackupUpdate(of: self, at: path)
    let start = try update?.mark.position ?? 0
    // An earlier backup that was out of reach may be reachable again.
    defer { if (try? backups.outOfReach().isEmpty) == false { try? backups.applyErasures() } }
    let position = try update?.run(progress: progress).position ?? makeBackup(at: path, progress: progress)
    try update?.copyPictures(onlyChanged: false)
    notes.write(.backup, path: Folder(path).absolute.path)
    return (start, position)
  }

  /// Copies the store's lists of backups and of mail folders to a backup. Call it after choosing the backup's last
  /// event, and before copying that event.
  func carryFiles(to backup: Folder) throws {
    for name in [BackupList.file, Self.mailFoldersFile] {
      guard let text = folder.text(of: name), text != backup.text(of: name) else { continue }
      try backup.replace(name, with: text)
    }
  }

  private func makeBackup(at path: String, progress: ProgressReport?) throws -> Int {
    let (target, lock) = (Folder(path).absolute, try backups.lock())
    var position = 0
    // Removes a failed backup's draft from the list. If this fails too, the next purge does it.
    defer { try? backups.settleDrafts() }
    defer { lock.unlock() }
    try target.createAtomically(for: folder) { draft in
      // Copy the cursors first, so that no cursor is ahead of the copied log.
      try copyCursors(to: draft)
      // A concurrent erasure either destroys its key before this copy, or finds the draft listed and destroys the key
      // there.
      let head = try lock.holding {
        try backups.note(draft: draft, of: target)
        try BackupLabel(origin: folder).write(to: draft)
        return try locks.writer().holding(timeout: .seconds(60)) {
          try keys.copy(keys.count, to: draft.path(of: "keys"))
          return try log.read { try $0.head }
        }
      }
      try carryFiles(to: draft)
      try log.copy(through: head.position, receipts: head.mark.receipts, to: draft["log"], progress: progress)
      try copyPictures(to: draft)
      try lock.holding { try backups.erase(backups.erasures(), inCopy: draft) }
      try Store(at: draft.path, catalog: catalog).audit.verifyLogAndKeys(progress: progress)
      try draft["locks"].remove()
      position = head.position
      // Holding the lock keeps erasures from looking for the keys while the draft is renamed.
      try lock.lock()
    }
    notes.remove(.backupAudit)
    return position
  }

  /// A node's backup is needed most when the database is lost, so the cursors are skipped if the database is
  /// unreachable.
  private func copyCursors(to draft: Folder) throws {
    guard node != nil else { return try folder.copy(CursorStore.name, to: draft) }
    guard let all = try? cursors.all() else {
      return warn("The backup lacks the subscriptions' cursors, which the database did not give.")
    }
    try cursors.write(all, in: draft)
  }
}

extension Folder {
  /// A purge would either delete a copy inside the store, or miss the keys that the copy holds.
  func checkIsOutside(_ store: Folder) throws {
    guard (absolute.parent.resolved.path + "/").hasPrefix(store.resolved.path + "/") else { return }
    throw Refusal.invalid("inside_store", "\(path) lies inside \(store.path). Choose a folder outside it.")
  }
}

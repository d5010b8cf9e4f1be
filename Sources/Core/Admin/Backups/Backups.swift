import Foundation
import TallybookLog

/// A store's backups and unfinished drafts. Every erasure in the store must be applied to them too.
package struct Backups: Sendable {
  let folder: Folder
  let keys: KeyFile
  let storeID: String
  let locks: Locks

  /// Destroys the keys of all erased users in each reachable backup, including a backup that is being made,
  /// and removes abandoned drafts. A backup that misses an erasure is recorded for `status`, and the next
  /// call retries it.
  ///
  /// - Parameter patience: How long to wait for a backup that is being made; by default as long as it takes.
  /// - Throws: If the store's own files fail, if `patience` runs out, or if a reachable copy still holds a
  ///   key because a write failed. The other copies are done first.
  package func applyErasures(patience: Duration? = nil) throws {
    // A backup's list is a copy of its store's list, and only a restore reads that copy.
    guard !folder.isBackup, folder.contains(BackupList.file) else { return }
    let failure = try changingList(patience: patience) { list in
      var failures: [String] = []
      settleDrafts(in: &list)
      addRenamed(to: &list)
      // A restore continues even if a failing store cannot list its draft. Such a draft is usually in one of these
      // folders.
      for place in Set([folder.parent] + list.backups.map(\.folder.parent))
      where place.entries.contains(where: { $0.contains(Folder.draftMark) }) {
        place.removeAbandonedDrafts()
        try? place.flush()
      }
      let erased = try erasures()
      for draft in list.drafts where draft.target != nil && draft.folder.contains("keys") {
        do { try erase(erased, inCopy: draft.folder) } catch {
          guard draft.folder.isWorthRetrying(after: error) else { continue }
          failures.append("\(draft.folder.path) may still hold an erased user's key. \(error)")
        }
      }
      for draft in list.drafts.flatMap(\.abandonedKeyFolders) where !erased.isEmpty && draft.isWritableCopy {
        failures.append("Cannot remove \(draft.path), which holds keys. Delete it, or try again.")
      }
      list.backups = list.backups.map { backup in
        do {
          try reach(backup, with: erased)
          return BackupList.Backup(
            folder: backup.folder, erasures: erased.count, parentStore: backup.parentStore)
        } catch {
          var backup = backup
          guard backup.erasures < erased.count || backup.needsRetry else { return backup }
          (backup.problem, backup.needsRetry) = ("\(error)", backup.folder.isWorthRetrying(after: error))
          if backup.needsRetry {
            failures.append("Backup \(backup.folder.path) may still hold an erased user's key. \(error)")
          }
          return backup
        }
      }
      return failures.joined(separator: " ")
    }
    guard failure.isEmpty else { throw StoreError(.unavailable, failure) }
  }

  /// Whether the last `applyErasures` failed to write to a reachable backup. This reads no backup.
  var needsRetry: Bool {
    !folder.isBackup && (try? BackupList(in: folder))?.backups.contains(where: \.needsRetry) == true
  }

  /// The backups that the last `applyErasures` could not reach, each with the reason.
  package func outOfReach() throws -> [(path: String, problem: String)] {
    try BackupList(in: folder).backups.filter(\.isOutOfReach).map { ($0.folder.path, $0.problem ?? "") }
  }

  /// Adds a backup to the list of those that receive erasures. Use it for a backup that was moved or copied,
  /// made by version 1.0, or taken over from another store.
  package func remember(_ path: String) throws {
    try folder.checkIsNoBackup()
    let backup = Folder(path).canonical
    guard backup.contains("log") else { throw StoreError(.missing, "There is no backup at \(path).") }
    guard try Log(in: backup["log"], readOnly: true).storeID == storeID else {
      throw Refusal.conflict("other_book", "\(path) is not a backup of \(folder.path).")
    }
    guard backup.isBackup || !["views", "snapshots", BookAddress.file].contains(where: backup.contains),
      !backup.isSame(as: folder)
    else {
      throw Refusal.conflict(
        "not_a_backup",
        "\(path) is a store, or has been opened as one. If it is a backup, delete its views and snapshots first."
      )
    }
    try changingList { list in
      try BackupLabel(origin: folder).write(to: backup)
      let erased = try erasures()
      try erase(erased, inCopy: backup)
      list.add(BackupList.Backup(folder: backup, erasures: erased.count))
    }
  }

  /// Takes a backup or a draft off the list, and leaves its log and keys as they are.
  package func forget(_ path: String) throws {
    try folder.checkIsNoBackup()
    let names = [Folder(path).absolute, Folder(path).canonical]
    try changingList { list in
      let before = list
      list.backups.removeAll { names.contains($0.folder) }
      list.drafts.removeAll { names.contains($0.folder) }
      guard list != before else {
        throw Refusal.notFound(
          "unknown_backup", "The store remembers no backup at \(path). 'tally status' lists them.")
      }
    }
    // The backup will miss later erasures, so it no longer counts as a running backup.
    if names[0].isRunningBackup, isOrigin(of: names[0]) {
      try BackupLabel(origin: folder).write(to: names[0])
    }
  }

  /// Whether the backup is listed, and names this store as its own.
  func isRemembered(_ backup: Folder) throws -> Bool {
    try isOrigin(of: backup) && BackupList(in: folder).backups.contains { $0.folder == backup }
  }

  /// The store that the backup belongs to, if this store is only a copy of that store, such as a trial
  /// restore.
  func otherOwner(of backup: Folder) throws -> Folder? {
    guard !isOrigin(of: backup) else { return nil }
    let parent = try BackupList(in: folder).backups.first { $0.folder == backup }?.parentStore
    return [BackupLabel(in: backup)?.origin, parent].compactMap { $0 }
      .first { !$0.isSame(as: folder) && isStillAStore($0) }
  }

  private func isOrigin(of backup: Folder) -> Bool {
    BackupLabel(in: backup)?.origin.isSame(as: folder) == true
  }

  /// The backups' part of the store's status. This reads no backup, since a backup's disk may hang.
  func status() -> JSON? {
    guard !folder.isBackup else { return nil }
    do {
      let list = try BackupList(in: folder)
      let erased = list.backups.isEmpty ? 0 : try erasures().count
      let backups = list.backups.map { backup in
        let behind = max(0, erased - backup.erasures)
        return JSON(present: [
          "path": .string(backup.folder.path),
          "state": .string(backup.isOutOfReach ? "out of reach" : behind > 0 ? "pending" : "current"),
          "erasuresBehind": JSON(behind), "problem": backup.problem.map(JSON.string),
        ])
      }
      return .array(backups + list.drafts.map { ["path": .string($0.folder.path), "state": "draft"] })
    } catch {
      return [["problem": .string("\(error)")]]
    }
  }

  // MARK: - Drafts

  /// The lock that guards the list, and the keys of every backup and draft on the list.
  func lock() throws -> File { try locks.named(BackupList.file) }

  /// Lists a draft before it gets any key. The caller holds the lock.
  func note(draft: Folder, of target: Folder?) throws {
    var list = try BackupList(in: folder)
    list.drafts.append(
      BackupList.Draft(folder: draft.canonical, parent: draft.parent.fileID?.inode, target: target?.canonical)
    )
    try list.write(to: folder)
  }

  /// Removes abandoned drafts, and lists each finished draft as a backup.
  func settleDrafts() throws { try changingList { settleDrafts(in: &$0) } }

  private func settleDrafts(in list: inout BackupList) {
    for draft in list.drafts {
      let place = draft.folder.parent
      place.removeAbandonedDrafts()
      // A draft stays listed until its removal is durable. It is renamed before it is removed, so check for
      // the new name too.
      let isGone =
        !draft.folder.exists && !place.entries.contains { $0.hasPrefix(BackupList.Draft.discardedPrefix) }
      guard place.fileID?.inode == draft.parent, isGone, (try? place.flush()) != nil else { continue }
      list.drafts.removeAll { $0 == draft }
      guard let target = draft.target, (try? checkIsOurs(target)) != nil else { continue }
      // The backup's list of erasures may be ahead of its keys, if a process died between writing the two.
      let isSound = (try? erase(Store.inheritedErasures(in: target), inCopy: target)) != nil
      let known = isSound ? (try? Store.inheritedErasures(in: target).count) : nil
      list.add(BackupList.Backup(folder: target, erasures: known ?? 0))
    }
  }

  /// Lists this store's backups that are in the same folder as a listed backup, as after `mv daily daily.1`.
  private func addRenamed(to list: inout BackupList) {
    let listed = Set(list.backups.map(\.folder))
    for place in Set(listed.map(\.parent)) {
      for name in place.entries where !name.contains(Folder.draftMark) && !listed.contains(place[name]) {
        guard isOrigin(of: place[name]),
          (try? checkIsOurs(place[name])) != nil,
          !listed.contains(place[name].canonical)
        else { continue }
        list.add(BackupList.Backup(folder: place[name].canonical))
      }
    }
  }

  private func changingList<Result>(patience: Duration? = nil, _ change: (inout BackupList) throws -> Result)
    throws -> Result
  {
    try lock().holding(patience: patience) {
      let before = try BackupList(in: folder)
      var list = before
      let result = try change(&list)
      if list != before { try list.write(to: folder) }
      return result
    }
  }

  // MARK: - Reaching a backup

  /// The users whose keys the store has destroyed, and the erased users that were passed to a restore.
  func erasures() throws -> [UserID] {
    try Set(keys.tombstones().map { UserID($0.user) } + Store.inheritedErasures(in: folder)).sorted()
  }

  /// Writes the list of erasures before the tombstones, so that a crash leaves no tombstone that the list lacks.
  func erase(_ users: [UserID], inCopy copy: Folder) throws {
    guard !users.isEmpty else { return }
    let keys = try KeyFile(at: copy.path(of: "keys"), store: storeID)
    try copy.addErasures(users)
    let doomed = Set(users.map(\.rawValue))
    // Existing tombstones are rewritten, since after a failed flush they can be read although they are not on
    // the disk.
    try keys.destroy(keys.holders { doomed.contains($0.user) })
  }

  private func reach(_ entry: BackupList.Backup, with erased: [UserID]) throws {
    guard !erased.isEmpty else { return }
    let backup = entry.folder
    try checkIsOurs(backup)
    if !isOrigin(of: backup) {
      // An erasure in a copy of a store, such as a trial restore, must not destroy keys in the real store's backups.
      if let origin = try otherOwner(of: backup) {
        try backup.noteDisputedErasures(erased)
        throw StoreError(
          .exists, "It belongs to \(origin.path). To take it over, run 'tally backup --remember' on it.")
      }
      try BackupLabel(origin: folder).write(to: backup)
    }
    try erase(erased, inCopy: backup)
  }

  /// Throws unless the folder holds a backup of this store.
  private func checkIsOurs(_ backup: Folder) throws {
    guard backup.isBackup else {
      let isClosed = access(backup.path(of: BackupLabel.file), F_OK) != 0 && errno == EACCES
      throw StoreError(
        isClosed ? .unavailable : .missing, isClosed ? "Permission denied." : "There is no backup there.")
    }
    do { _ = try KeyFile(at: backup.path(of: "keys"), store: storeID, readOnly: true) } catch let error
      as StoreError where error.kind == .damaged
    {
      throw StoreError(.damaged, "Its keys are another store's, or are missing or damaged.")
    }
  }

  private func isStillAStore(_ origin: Folder) -> Bool {
    guard !origin.isBackup else { return false }
    do { return try Log(in: origin["log"], readOnly: true).storeID == storeID } catch {
      return (error as? StoreError)?.kind != .damaged
    }
  }
}

extension BackupList.Draft {
  /// The folders in which this draft's keys remain although no process uses it: its own, or the one that it was
  /// renamed to for removal.
  fileprivate var abandonedKeyFolders: [Folder] {
    let discarded = folder.parent.entries.filter { $0.hasPrefix(Self.discardedPrefix) }.map {
      folder.parent[$0]
    }
    return (discarded + [folder]).filter { draft in
      var isAbandoned = false
      (try? File(draft.path, .read))?.ifFree { isAbandoned = draft.contains("keys") }
      return isAbandoned
    }
  }
}

extension Folder {
  /// False for a copy that is gone, is on a read-only disk, or denies this user write access.
  fileprivate var isWritableCopy: Bool { access(path, W_OK) == 0 && access(path(of: "keys"), W_OK) == 0 }

  /// Whether the error is that of a full or failing disk. Any other error lasts until the operator acts.
  fileprivate func isWorthRetrying(after error: any Error) -> Bool {
    (error as? StoreError)?.kind == .unavailable && isWritableCopy
  }

  /// A file in a backup that lists the users erased by a copy of its store. Only the operator knows whether
  /// the copy or the original is the real store.
  private static let disputedFile = "disputed-erasures"

  var disputedErasures: Set<UserID> {
    Set((text(of: Self.disputedFile) ?? "").split(separator: "\n").map { UserID(String($0)) })
  }

  fileprivate func noteDisputedErasures(_ users: [UserID]) throws {
    let known = disputedErasures
    guard !known.isSuperset(of: users) else { return }
    try replace(Self.disputedFile, with: known.union(users).sorted().map { "\($0)\n" }.joined())
  }

  func addErasures(_ users: [UserID]) throws {
    let listed = Set(try Store.inheritedErasures(in: self))
    // A process that died may have renamed the list into place without flushing the folder.
    try listed.isSuperset(of: users) ? flush() : writeErasures(listed.union(users).sorted())
  }

  func writeErasures(_ users: [UserID]) throws {
    try replace(Store.inheritedErasuresFile, with: users.map { "\($0)\n" }.joined())
  }
}

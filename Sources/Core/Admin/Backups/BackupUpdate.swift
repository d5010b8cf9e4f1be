import TallybookLog

/// Adds a store's new events to a backup. The backup stays restorable throughout.
///
/// The order of the writes ensures this: new keys, then a batch's erasures, then the batch itself, and the
/// cursors last.
struct BackupUpdate {
  let target: Folder
  private let store: Store
  private let log: Log
  private let keys: KeyFile

  /// Nil if there is no backup yet and the path is free. Throws if something else is at the path.
  init?(of store: Store, at path: String) throws {
    try store.folder.checkIsNoBackup()
    try Folder(path).checkIsOutside(store.folder)
    let target = Folder(path).absolute.canonical
    func inTheWay(_ why: String) -> StoreError {
      StoreError(.exists, "\(Folder(path).absolute.path) exists already, and is left as it is.\(why)")
    }
    guard target.isBackup else {
      let isFree =
        !target.exists || target.contains(".") && target.entries.allSatisfy { $0.contains(Folder.draftMark) }
      guard isFree else { throw inTheWay("") }
      return nil
    }
    let log = try Log(in: target["log"])
    guard log.storeID == store.log.storeID else { throw inTheWay(" It is a backup of another store.") }
    if let owner = try store.backups.otherOwner(of: target) {
      throw inTheWay(" It belongs to \(owner.path). To take it over, run 'tally backup --remember' on it.")
    }
    guard try store.log.continues(log) else {
      throw inTheWay(
        " It holds events that the store does not, as after a restore to an earlier point. Choose a new folder."
      )
    }
    (self.store, self.target, self.log) = (store, target, log)
    keys = try KeyFile(at: target.path(of: "keys"), store: log.storeID)
  }

  /// Where the backup's log ends.
  var mark: LogMark {
    get throws { try log.read { try $0.head.mark } }
  }

  /// - Parameters:
  ///   - settledSlots: How many key slots the update that ended at `mark` has already copied; nil to compare
  ///     every slot.
  ///   - progress: Called as the work advances.
  /// - Returns: The point of the store's log that the backup now holds.
  /// - Throws: A `StoreError`, or what `progress` throws.
  func run(settledSlots: Int? = nil, progress: ProgressReport?) throws -> LogMark {
    let backups = store.backups
    return try lock().holding(waitingWith: progress) {
      if try !backups.isRemembered(target) { try backups.remember(target.path) }
      // Reading the cursors before the head keeps them from being ahead of it. Unreadable cursors are left as they
      // were.
      let cursors = try? store.cursors.all()
      let (start, head) = try (mark, store.events.head)
      if settledSlots == nil || head.mark != start {
        try copyKeys(after: settledSlots ?? 0, progress: progress)
        try store.carryFiles(to: target)
      }

      var (erased, keyCheck) = ([UserID](), KeyCheck(store.keys, catalog: store.catalog))
      try store.log.extend(log, to: head) { record in
        try keyCheck.note(record)
        guard let event = record.event, event.type == UserErased.schema.name else { return }
        erased.append(try UserErased(cbor: event.clear).user)
      } willCommit: { position in
        try progress?(position - start.position, head.position - start.position)
        guard !erased.isEmpty else { return }
        try backups.lock().holding { try backups.erase(exchange(&erased, with: []), inCopy: target) }
      }
      if let cursors, cursors != (try? store.cursors.readFile(in: target)) {
        try store.cursors.write(cursors, in: target)
      }
      return head.mark
    }
  }

  /// Copies new pictures. A picture's bytes are written after its event, so this is needed even without new events.
  ///
  /// - Parameter onlyChanged: Whether to ask the views what has changed, instead of comparing every file.
  /// - Throws: A `StoreError`.
  func copyPictures(onlyChanged: Bool) throws {
    try lock().holding {
      try onlyChanged ? PictureStorage(of: store)?.copyChanges(to: target) : store.copyPictures(to: target)
    }
  }

  private func lock() throws -> File { try store.lock(ofBackup: target) }

  /// Every event up to the head has its key in the store by now, so the writer lock is not needed.
  private func copyKeys(after settled: Int, progress: ProgressReport?) throws {
    let backups = store.backups
    // A concurrent erasure either destroys its key before this copy, or its purge destroys the key in the backup.
    try backups.lock().holding(waitingWith: progress) {
      if settled == 0 { try backups.erase(Store.inheritedErasures(in: store.folder), inCopy: target) }
      try store.keys.update(keys, after: settled) { users in
        if !users.isEmpty { try target.addErasures(users.map { UserID($0) }) }
      }
    }
  }
}

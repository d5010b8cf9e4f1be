import TallybookLog

/// Checks the integrity of a store's log and keys, and compares its views with the log.
package struct Auditor {
  let folder: Folder
  let events: EventLog
  let views: LiveViews
  let snapshots: SnapshotDirectory
  let scratch: ScratchDirectory
  let cursors: CursorStore
  let locks: Locks
  let follower: Follower?

  var log: Log { events.log }

  /// Checks every record, the tree, the keys and the cursors, and that no other file of the store refers to a
  /// longer log. The check needs no views and no knowledge of the event types.
  ///
  /// - Returns: The point up to which the log was verified.
  /// - Throws: A `StoreError` that says where the first damage is.
  @discardableResult
  package func verify(extending checkpoint: Checkpoint? = nil, progress: ProgressReport? = nil) throws
    -> Checkpoint
  {
    let isInTouch = try follower?.followIfReachable() ?? true
    let sound = try verifyLogAndKeys(extending: checkpoint, progress: progress)
    if isInTouch { try cursors.verify() }
    return sound
  }

  /// `verify` without the cursors, since damaged cursors should not stop a backup or a restore.
  @discardableResult
  func verifyLogAndKeys(extending checkpoint: Checkpoint? = nil, progress: ProgressReport? = nil) throws
    -> Checkpoint
  {
    // Read these marks before the head, so that concurrent commits cannot put them ahead of the head.
    var witnesses = snapshots.all.filter { $0.storeID == log.storeID }.map { ($0.mark, $0.folder.path) }
    if let mark = try? views.directory.linked()?.mark {
      witnesses.append((mark, views.directory.folder.path))
    }
    // A node writes a key's tombstone just before it appends the matching erasure.
    func audit() throws -> KeyAudit { try KeyAudit(events.keys, catalog: events.catalog, in: folder) }
    var keyAudit = try follower == nil ? audit() : locks.writer().holding(audit)
    let head = try log.verifyAll(progress: progress) { try keyAudit.note($0) }
    try keyAudit.finish()
    if let checkpoint { try checkExtends(checkpoint) }
    for (mark, path) in witnesses { try events.checkHolds(mark, of: path) }
    return Checkpoint(position: head.position, root: head.mark.root, storeID: log.storeID)
  }
}

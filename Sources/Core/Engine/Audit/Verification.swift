import TallybookLog

extension Store {
  /// Checks every record, the tree, the keys, the cursors, and that nothing else in the store remembers a longer log.
  /// It needs no views, and no knowledge of the events.
  ///
  /// - Returns: The point up to which all is sound.
  /// - Throws: A `StoreError` that says where the first damage is.
  @discardableResult
  package func verify(extending checkpoint: Checkpoint? = nil, progress: ProgressReport? = nil) throws
    -> Checkpoint
  {
    let isInTouch = try followIfReachable()
    let sound = try verifyLogAndKeys(extending: checkpoint, progress: progress)
    for (name, cursor) in isInTouch ? try cursors() : [:] where try !log.read(cursor.agrees) {
      throw CursorFile(store: self).divergence(of: name, at: cursor.position)
    }
    return sound
  }

  /// All of `verify` but the cursors, whose damage is no reason to give up a backup or a restore.
  @discardableResult
  func verifyLogAndKeys(extending checkpoint: Checkpoint? = nil, progress: ProgressReport? = nil) throws
    -> Checkpoint
  {
    // What is read before the head cannot be ahead of it, whatever others write meanwhile.
    var witnesses = snapshots.filter { $0.storeID == log.storeID }.map { ($0.mark, $0.folder.path) }
    if let mark = try? linkedGeneration()?.read({ try $0.mark }) {
      witnesses.append((mark, viewsFolder.path))
    }
    // A node writes a tombstone just before the erasure that it comes with.
    func audit() throws -> KeyAudit { try KeyAudit(keys, catalog: catalog) }
    var keyAudit = try node == nil ? audit() : lock.holding(audit)
    let head = try log.verifyAll(progress: progress) { try keyAudit.note($0) }
    try keyAudit.finish()
    if let checkpoint { try checkExtends(checkpoint) }
    for (mark, path) in witnesses { try checkLogHolds(mark, of: path) }
    return Checkpoint(position: head.position, root: head.mark.root, storeID: log.storeID)
  }
}

/// Checks that each user's key opens what it sealed, or is destroyed by an erasure in the log.
private struct KeyAudit {
  private let file: KeyFile
  private let catalog: Catalog
  private let ring: KeyRing
  private var unexplained: [String: Int]
  private var erased: Set<String> = []
  /// Slots are given out in order, so the first record under a key is one that raises this.
  private var highestSlot = 0

  init(_ file: KeyFile, catalog: Catalog) throws {
    self.catalog = catalog
    self.file = file
    ring = KeyRing(file)
    unexplained = Dictionary(try file.tombstones().map { ($0.user, $0.slot) }, uniquingKeysWith: min)
  }

  mutating func note(_ record: LogRecord) throws {
    guard let event = record.event else { return }
    if event.type == UserErased.schema.name {
      let user = try UserErased(cbor: event.clear).user.rawValue
      if unexplained.removeValue(forKey: user) == nil { erased.insert(user) }
    }
    guard let (slots, box) = event.sealed, max(slots.first, slots.second ?? 0) > highestSlot else { return }
    highestSlot = max(slots.first, slots.second ?? 0)
    if let number = catalog.event(named: event.type, version: event.version)?.enrolled,
      try file.user(in: highestSlot) != Fields(event.clear).required(number)
    {
      throw StoreError(
        .damaged,
        "Key \(highestSlot) names another user than the event at position \(record.position). Restore a backup."
      )
    }
    var opened = ByteWriter()
    do { _ = try ring.open(box, for: slots, into: &opened) } catch is Malformed {
      throw StoreError(
        .damaged,
        "Key \(highestSlot) does not open the event at position \(record.position). Restore a backup.")
    }
  }

  func finish() throws {
    if let (user, slot) = unexplained.min(by: { $0.value < $1.value }) {
      throw StoreError(
        .damaged,
        "Key \(slot), of user \(user.quoted), is destroyed, but the log holds no such erasure: it may have been cut short. "
          + "Restore a backup, with --erasures.")
    }
    // A crash has come between an erasure's commit and the end of its key, or it is happening right now.
    if !erased.isEmpty { try file.destroy(file.holders { erased.contains($0.user) && !$0.isErased }) }
  }
}

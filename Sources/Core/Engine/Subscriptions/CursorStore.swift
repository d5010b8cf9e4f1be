import TallybookLog

/// The subscriptions' cursors. They are stored outside the views, so that a rebuild delivers no event again.
/// A node keeps them in the shared log, and an embedded store in its `cursors` file.
///
/// The file holds the store's id, the cursors by name and a hash of both, and is replaced atomically.
package struct CursorStore: Sendable {
  package static let name = "cursors"

  let folder: Folder
  let log: Log
  let locks: Locks
  let node: Node?

  private var path: String { folder.path(of: Self.name) }

  /// Every cursor, by name. A node first catches up with the shared log, so that no cursor is ahead of its own log.
  package func all() throws -> [String: SubscriptionCursor] { try node?.cursors() ?? readFile() }

  /// Throws if a cursor belongs to a history that differs from this log's.
  package func verify() throws {
    for (name, cursor) in try all() where try !log.read(cursor.agrees) {
      throw divergence(of: name, at: cursor.position)
    }
  }

  /// Each subscription's part of the store's status. Errors are reported in the status instead of thrown.
  package func status() throws -> JSON {
    let cursors: [String: SubscriptionCursor]
    do { cursors = try all() } catch { return [["problem": .string("\(error)")]] }
    return try log.read { log in
      .array(
        try cursors.sorted { $0.key < $1.key }.map { name, cursor in
          let problem = try cursor.agrees(with: log) ? nil : divergence(of: name, at: cursor.position)
          return JSON(present: [
            "name": .string(name), "position": JSON(cursor.position),
            "behind": JSON(max(0, try log.head.position - cursor.position)),
            "failure": cursor.failure?.json, "problem": problem.map { .string($0.description) },
          ])
        })
    }
  }

  /// The cursors in a backup of this store.
  package func readFile(in backup: Folder) throws -> [String: SubscriptionCursor] {
    try CursorStore(folder: backup, log: log, locks: locks, node: nil).readFile()
  }

  package func readFile() throws -> [String: SubscriptionCursor] {
    guard folder.contains(Self.name) else { return [:] }
    let file = try File(path, .read)
    let bytes = try file.read(upTo: min(file.size, 1 << 24), at: 0)
    let content = Array(bytes.dropLast(32))
    guard bytes.suffix(32).elementsEqual(Digest(of: content).bytes) else {
      throw damage("fails its checksum")
    }
    do {
      return try content.withUnsafeBytes { content in
        let fields = try Fields(content)
        guard try fields.required(1) == log.storeID else { throw damage("belongs to another store") }
        return try fields.required(2)
      }
    } catch let fault as Malformed {
      throw damage("cannot be read, for \(fault)")
    }
  }

  /// Durably sets one cursor, or removes it if `cursor` is nil.
  func write(_ cursor: SubscriptionCursor?, named name: String) throws {
    try folder.checkHasNotMoved()
    let lock = try locks.named(Self.name)
    try lock.lock()
    defer { lock.unlock() }
    var cursors = try readFile()
    cursors[name] = cursor
    try write(cursors, in: folder)
  }

  /// Moves each cursor that is past the end of the log back to the end. Nobody else may have the store open
  /// yet.
  package func rewindToEndOfLog() throws {
    // A damaged file is left unchanged, so that the next reader reports the damage.
    guard let cursors = try? readFile(), !cursors.isEmpty else { return }
    let mark = try log.read { try $0.head.mark }
    let end = SubscriptionCursor(position: mark.position, root: mark.root)
    try write(cursors.mapValues { $0.position < end.position ? $0 : end }, in: folder)
  }

  package func write(_ cursors: [String: SubscriptionCursor], in folder: Folder) throws {
    let content = ByteWriter.collect { writer in
      var fields = FieldWriter(&writer)
      fields.put(1, log.storeID, in: &writer)
      fields.put(2, cursors, in: &writer)
      fields.finish(in: &writer)
    }
    let draft = folder[Self.name + ".new"]
    let file = try File(draft.path, .create)
    try file.resize(to: 0)
    try file.write(content + Digest(of: content).bytes, at: 0)
    try file.flush()
    try draft.move(to: folder[Self.name])
  }

  func divergence(of name: String, at position: Int) -> StoreError {
    StoreError(
      .damaged,
      "Subscription '\(name)', at position \(position), has followed a history that the log does not hold. "
        + "If the log was cut short or damaged, restore a backup. If it is as it should be, move the "
        + "subscription with Book.moveSubscription"
        + (node == nil ? ", or delete \(path) to start all of them again." : "."))
  }

  private func damage(_ what: String) -> StoreError {
    StoreError(
      .damaged,
      "\(path) \(what). Put back the one from a backup, or delete it: every subscription then starts again.")
  }
}

import TallybookLog

/// How far a subscription has got in one history, and what holds it up.
struct SubscriptionCursor: Equatable {
  /// An event that the handler has not taken yet.
  struct Failure: Equatable {
    let position: Int
    let attempts: Int
    let since: Timestamp
    /// The error's type alone, since its text may quote personal data.
    let error: String
  }

  var position = 0
  var root = LogMark().root
  var failure: Failure?

  func agrees(with log: LogState) throws -> Bool {
    try position <= log.head.position && log.frontier(at: position).root == root
  }
}

/// The store's `cursors` file. It lies outside the views, so that no rebuild makes anything happen again.
///
/// It holds the store's id, the cursors by name and a hash of both, and is replaced in one step.
struct CursorFile {
  static let name = "cursors"

  let store: Store

  var path: String { store.folder.path(of: Self.name) }

  func read() throws -> [String: SubscriptionCursor] {
    guard store.folder.contains(Self.name) else { return [:] }
    let file = try File(path, .read)
    let bytes = try file.read(upTo: min(file.size, 1 << 24), at: 0)
    let content = Array(bytes.dropLast(32))
    guard bytes.suffix(32).elementsEqual(Digest(of: content).bytes) else {
      throw damage("fails its checksum")
    }
    do {
      return try content.withUnsafeBytes { content in
        let fields = try Fields(content)
        guard try fields.required(1) == store.log.storeID else { throw damage("belongs to another store") }
        return try fields.required(2)
      }
    } catch let fault as Malformed {
      throw damage("cannot be read, for \(fault)")
    }
  }

  /// Sets one cursor, or with nil removes it, and returns once that is on the disk.
  func write(_ cursor: SubscriptionCursor?, named name: String) throws {
    let lock = try File(store.locksFolder.path(of: Self.name), .create)
    try lock.lock()
    defer { lock.unlock() }
    var cursors = try read()
    cursors[name] = cursor
    try write(cursors, in: store.folder)
  }

  func write(_ cursors: [String: SubscriptionCursor], in folder: Folder) throws {
    let content = ByteWriter.collect { writer in
      var fields = FieldWriter(&writer)
      fields.put(1, store.log.storeID, in: &writer)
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
        + (store.node == nil ? ", or delete \(path) to start all of them again." : "."))
  }

  private func damage(_ what: String) -> StoreError {
    StoreError(
      .damaged,
      "\(path) \(what). Put back the one from a backup, or delete it: every subscription then starts again.")
  }
}

extension SubscriptionCursor: CBORCoded {
  init(cbor reader: inout ByteReader) throws {
    let fields = try Fields(&reader)
    try self.init(position: fields.required(1), root: fields.required(2), failure: fields.optional(3))
    guard position >= 0 else { throw Malformed("a position is negative") }
  }

  func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, position, in: &writer)
    fields.put(2, root, in: &writer)
    fields.put(3, failure, in: &writer)
    fields.finish(in: &writer)
  }
}

extension SubscriptionCursor.Failure: CBORCoded {
  init(cbor reader: inout ByteReader) throws {
    let fields = try Fields(&reader)
    try self.init(
      position: fields.required(1), attempts: fields.required(2), since: fields.required(3),
      error: fields.required(4))
  }

  func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, position, in: &writer)
    fields.put(2, attempts, in: &writer)
    fields.put(3, since, in: &writer)
    fields.put(4, error, in: &writer)
    fields.finish(in: &writer)
  }
}

import TallybookLog

/// An exclusive lock on one named cursor, across threads, processes and nodes. Its methods block.
struct Subscription: Sendable {
  /// A batch ends at this many events, this many bytes, or this many records examined.
  private static let limits = (events: 256, bytes: 4 << 20, records: 65_536)

  let name: String
  private let cursors: CursorStore
  private let events: EventLog
  private let queries: QueryRunner
  /// Released automatically if the process dies.
  private let lock: File
  private let lease: Lease?

  init(_ name: String, cursors: CursorStore, events: EventLog, queries: QueryRunner) throws {
    guard name.isID else {
      throw Refusal.invalid("bad_value", "A subscription's name must be \(String.idRule).")
    }
    try cursors.folder.checkIsNoBackup()
    lock = try cursors.locks.named("subscription." + name)
    lease = cursors.node?.lease("subscription." + name)
    self.name = name
    (self.cursors, self.events, self.queries) = (cursors, events, queries)
  }

  /// Runs `body` while holding the lock. Returns false if somebody else holds it.
  func ifFree(_ body: () async throws -> Void) async throws -> Bool {
    guard lock.tryLock() else { return false }
    defer { lock.unlock() }
    guard try await lease?.claim() != false else { return false }
    do { try await body() } catch {
      await lease?.release()
      throw error
    }
    await lease?.release()
    return true
  }

  /// Throws if another node may have taken over.
  func checkIsHeld() throws { try lease?.checkIsHeld() }

  /// The subscription's cursor. A new subscription starts at the beginning of the log.
  func load() throws -> SubscriptionCursor {
    if let cursor = try cursors.all()[name] { return cursor }
    try save(SubscriptionCursor())
    return SubscriptionCursor()
  }

  func save(_ cursor: SubscriptionCursor?) throws {
    guard let lease else { return try cursors.write(cursor, named: name) }
    try lease.perform { try $0.save(cursor: cursor?.cbor, named: name) }
  }

  func cursor(at position: Int) throws -> SubscriptionCursor {
    try events.log.read { log in
      guard case let end = try log.head.position, (0...end).contains(position) else {
        throw Refusal.invalid("bad_value", "There is no position \(position) in the log.")
      }
      return SubscriptionCursor(position: position, root: try log.frontier(at: position).root)
    }
  }

  /// The next events of the given types, or of any type if `types` is nil, and the last position that was
  /// examined.
  func read(after cursor: SubscriptionCursor, types: Set<String>?) throws -> (
    events: [RecordedEvent], end: Int
  ) {
    // The read stops at the views' position, so that a handler's queries see the event that it is handling.
    let folded = try queries.read(\.position)
    try events.checkShapes()
    return try events.log.read { log in
      guard try cursor.agrees(with: log) else {
        throw cursors.divergence(of: name, at: cursor.position)
      }
      if try types?.isDisjoint(with: log.types.keys) == true { return ([], max(folded, cursor.position)) }
      let reader = EventReader(catalog: events.catalog, keys: KeyRing(events.keys))
      var (found, end, size) = ([RecordedEvent](), cursor.position, 0)
      try log.scan(from: end + 1, through: min(folded, end + Self.limits.records)) { record, _ in
        end = record.position
        guard let stored = record.event, types?.contains(stored.type) != false else { return true }
        found.append(try reader.recorded(record, in: log))
        size += stored.clear.count + (stored.sealed?.box.count ?? 0)
        return found.count < Self.limits.events && size < Self.limits.bytes
      }
      return (found, end)
    }
  }
}

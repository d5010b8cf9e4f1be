import TallybookLog

/// The sole right, across threads, processes and nodes, to read and move one named cursor. Its calls block.
struct Subscription: Sendable {
  /// A batch ends at this many events or this many bytes of them, or once this many records are looked at.
  private static let limits = (events: 256, bytes: 4 << 20, records: 65_536)

  let name: String
  private let store: Store
  /// A process that dies lets go of it.
  private let lock: File
  private let duty: Duty?

  init(_ name: String, in store: Store) throws {
    guard name.isID else {
      throw Refusal.invalid("bad_value", "A subscription's name must be \(String.idRule).")
    }
    lock = try File(store.locksFolder.path(of: "subscription." + name), .create)
    duty = store.node?.duty("subscription." + name)
    self.name = name
    self.store = store
  }

  /// Runs `body` with the right, and returns true, unless somebody else has it.
  func ifFree(_ body: () async throws -> Void) async throws -> Bool {
    guard lock.tryLock() else { return false }
    defer { lock.unlock() }
    guard try await duty?.claim() != false else { return false }
    do { try await body() } catch {
      await duty?.release()
      throw error
    }
    await duty?.release()
    return true
  }

  /// Throws if another node may have taken over.
  func checkIsHeld() throws { try duty?.checkIsHeld() }

  /// Where it stands. A new one is put at the start of the log.
  func load() throws -> SubscriptionCursor {
    if let cursor = try store.cursors()[name] { return cursor }
    try save(SubscriptionCursor())
    return SubscriptionCursor()
  }

  func save(_ cursor: SubscriptionCursor?) throws {
    guard let duty else {
      try store.checkHasNotMoved()
      return try CursorFile(store: store).write(cursor, named: name)
    }
    try duty.perform { try $0.save(cursor: cursor?.cbor, named: name) }
  }

  func cursor(at position: Int) throws -> SubscriptionCursor {
    try store.log.read { log in
      guard case let end = try log.head.position, (0...end).contains(position) else {
        throw Refusal.invalid("bad_value", "There is no position \(position) in the log.")
      }
      return SubscriptionCursor(position: position, root: try log.frontier(at: position).root)
    }
  }

  /// The next events of the given types, or of any, and the last position that was looked at for them.
  func read(after cursor: SubscriptionCursor, types: Set<String>?) throws -> (
    events: [RecordedEvent], end: Int
  ) {
    // It goes no further than the views, so that a handler's queries see the event that it is handling.
    let folded = try store.readViews { _, position in position }
    return try store.log.read { log in
      guard try cursor.agrees(with: log) else {
        throw CursorFile(store: store).divergence(of: name, at: cursor.position)
      }
      let reader = EventReader(catalog: store.catalog, keys: KeyRing(store.keys))
      var (events, end, size) = ([RecordedEvent](), cursor.position, 0)
      try log.scan(from: end + 1, through: min(folded, end + Self.limits.records)) { record, _ in
        end = record.position
        guard let stored = record.event, types?.contains(stored.type) != false else { return true }
        events.append(try reader.recorded(record, in: log))
        size += stored.clear.count + (stored.sealed?.box.count ?? 0)
        return events.count < Self.limits.events && size < Self.limits.bytes
      }
      return (events, end)
    }
  }
}

extension Store {
  /// Every subscription's cursor. Those of a node are in the shared log, and its own is brought up to them.
  func cursors() throws -> [String: SubscriptionCursor] {
    try node?.cursors(for: self) ?? CursorFile(store: self).read()
  }

  /// Each subscription's part of `status`. Trouble is shown, not thrown.
  func subscriptionStatus() throws -> JSON {
    let file = CursorFile(store: self)
    let cursors: [String: SubscriptionCursor]
    do { cursors = try self.cursors() } catch { return [["problem": .string("\(error)")]] }
    return try log.read { log in
      .array(
        try cursors.sorted { $0.key < $1.key }.map { name, cursor in
          let problem = try cursor.agrees(with: log) ? nil : file.divergence(of: name, at: cursor.position)
          return JSON(present: [
            "name": .string(name), "position": JSON(cursor.position),
            "behind": JSON(max(0, try log.head.position - cursor.position)),
            "failure": cursor.failure?.json, "problem": problem.map { .string($0.description) },
          ])
        })
    }
  }
}

extension SubscriptionCursor.Failure {
  fileprivate var json: JSON {
    [
      "position": JSON(position), "attempts": JSON(attempts), "since": .string(since.description),
      "error": .string(error),
    ]
  }
}

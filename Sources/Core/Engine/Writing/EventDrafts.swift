import TallybookLog

/// The events of the command that is being decided, encoded and sealed, but not yet in the batch.
final class EventDrafts {
  private struct Draft {
    let plan: EventPlan
    let clear: Range<Int>
    let sealed: (slots: KeySlots, box: Range<Int>)?
  }

  private let keys: KeyRing
  /// User ids that must not be assigned, although the log does not contain them.
  private let barred: Set<UserID>
  @exclusivity(unchecked) private var drafts: [Draft] = []
  @exclusivity(unchecked) private var enrolled: [Int] = []
  @exclusivity(unchecked) private var erased: [(slot: Int, user: UserID)] = []
  @exclusivity(unchecked) private var buffer = ByteWriter()
  @exclusivity(unchecked) private var encoded = EncodedEvent()

  init(keys: KeyRing, barred: Set<UserID>) {
    self.keys = keys
    self.barred = barred
  }

  var count: Int { drafts.count }
  /// In bytes.
  var size: Int { buffer.count }

  /// The clear fields of the event that was added last.
  var lastClear: Bytes { encoded.clear.bytes }

  /// The keys of the first event that has owners.
  var firstSlots: KeySlots? { drafts.lazy.compactMap(\.sealed?.slots).first }

  func begin() {
    drafts.removeAll(keepingCapacity: true)
    if !enrolled.isEmpty { enrolled = [] }
    if !erased.isEmpty { erased = [] }
    buffer.truncate()
  }

  /// Adds an event. Returns the event as a replay will read it, if that may differ from the emitted event.
  func add<Event>(_ event: Event, _ plan: TypedEventPlan<Event>, in views: ViewState) throws -> (
    any BookEvent
  )? {
    encoded.reset()
    let stored = try plan.encode(event, &encoded)
    let erasedUser = plan.isErasure ? (event as? UserErased)?.user : nil
    try add(plan, erasing: erasedUser, core: &views.core)
    return stored
  }

  /// Adds the event that has just been encoded.
  private func add(_ plan: EventPlan, erasing erasedUser: UserID?, core: inout CoreProjection) throws {
    func slot(of user: UserID) throws -> Int {
      guard let slot = try core.slot(of: user) else { throw Refusal.unknown(user) }
      return slot
    }
    if let user = encoded.enrolled {
      guard try !core.knows(user), !barred.contains(user) else {
        throw Refusal.idTaken(user, field: "user")
      }
      enrolled.append(try core.enrol(user))
      keys.create(slot: try slot(of: user), for: user.rawValue)
    }
    if let user = erasedUser { erased.append((try slot(of: user), user)) }

    let slots = try encoded.owners.first.map { try KeySlots(slot(of: $0), encoded.owners.second.map(slot)) }
    let start = buffer.count
    buffer.append(encoded.clear.bytes)
    let middle = buffer.count
    if let slots { try keys.seal(encoded.personal.bytes, for: slots, into: &buffer) }
    drafts.append(Draft(plan: plan, clear: start..<middle, sealed: slots.map { ($0, middle..<buffer.count) }))
  }

  func contains(_ plan: EventPlan) -> Bool { drafts.contains { $0.plan === plan } }

  /// Runs `body`, and drops the events and the keys that it has added if it throws.
  func savepoint<Result>(_ body: () throws -> Result) rethrows -> Result {
    let before = (drafts: drafts.count, enrolled: enrolled.count, erased: erased.count, size: buffer.count)
    do { return try body() } catch {
      for slot in enrolled[before.enrolled...] { keys.discard(slot: slot) }
      drafts.removeSubrange(before.drafts...)
      enrolled.removeSubrange(before.enrolled...)
      erased.removeSubrange(before.erased...)
      buffer.truncate(to: before.size)
      throw error
    }
  }

  func abandon() { for slot in enrolled { keys.discard(slot: slot) } }

  /// Adds the records to the batch, with the receipt on the last.
  func finish(
    into batch: LogBatch, recordedAt: Timestamp, at: Timestamp, sender: Sender, claim: Receipt.Claim?,
    earlierEvents: Int
  ) {
    func add(_ event: LogRecord.Event?, isLast: Bool) {
      batch.add(
        LogRecord(
          position: batch.position + (event == nil ? 0 : 1), recordedAt: recordedAt, at: at, sender: sender,
          event: event,
          receipt: isLast ? Receipt(events: drafts.count, claim: claim, earlierEvents: earlierEvents) : nil))
    }
    for (index, draft) in drafts.enumerated() {
      let event = LogRecord.Event(
        name: draft.plan.schema.borrowedName, version: draft.plan.version,
        clear: Bytes(rebasing: buffer.bytes[draft.clear]),
        sealed: draft.sealed.map { ($0.slots, Bytes(rebasing: buffer.bytes[$0.box])) })
      add(event, isLast: index == drafts.count - 1)
    }
    if drafts.isEmpty, claim != nil { add(nil, isLast: true) }
    for (slot, user) in erased { keys.retire(slot: slot, of: user.rawValue) }
  }
}

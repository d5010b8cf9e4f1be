import TallybookLog

/// An event as an operator is shown it.
package struct ListedEvent {
  package let position: Int
  package let type: String
  package let version: Int
  package let at: Timestamp
  package let recordedAt: Timestamp
  package internal(set) var actor: UserID?
  /// Without secrets. Of an event that this build does not know, only the clear fields, by their keys.
  package internal(set) var data: JSON
  /// Whether personal fields are missing, since an owner has been erased.
  package let isErased: Bool
  /// The users whose keys seal it, in the order of its schema.
  package let owners: [UserID]

  package var json: JSON {
    JSON(present: [
      "position": JSON(position), "type": .string(type), "version": JSON(version),
      "at": .string(at.description),
      "recordedAt": .string(recordedAt.description), "actor": actor.map { .string($0.rawValue) } ?? .null,
      "data": data, "erased": isErased ? .boolean(true) : .none,
    ])
  }
}

package struct EventFilter {
  /// Empty for all.
  package var types: Set<String>
  /// Keeps the events that this user sent or that name them.
  package var user: UserID?

  package init(types: Set<String> = [], user: UserID? = nil) {
    self.types = types
    self.user = user
  }
}

/// Shows what the log holds. It needs no views.
package struct EventHistory {
  let events: EventLog

  /// The types of event that this build knows or the log holds.
  package func eventTypes() throws -> Set<String> {
    Set(
      try events.log.read { try $0.types.keys }
        + events.catalog.vocabularies.flatMap(\.events).map { $0.schema.name })
  }

  /// Visits events in order, with a few MiB of them in memory. It holds no transaction while `visit` runs.
  package func list(
    from first: Int, through last: Int, filter: EventFilter, _ visit: (ListedEvent) throws -> Void
  ) throws {
    let last = min(last, try events.head.position)
    var next = max(first, 1)
    while next <= last {
      var slice = Slice(last: min(next + Slice.limits.positions - 1, last))
      let outcome = Result { try read(&slice, from: next, filter) }
      // What lies before any damage is still shown.
      for event in slice.events { try visit(reading(at: event.listed.position, event.rendered)) }
      try outcome.get()
      next = slice.last + 1
    }
  }

  /// The events of one read of the log.
  private struct Slice {
    struct Full: Error {}

    static let limits = (positions: 1024, bytes: 8 << 20)

    var last: Int
    var events: [OpenedEvent] = []
    var size = 0
  }

  private func read(_ slice: inout Slice, from first: Int, _ filter: EventFilter) throws {
    let ring = KeyRing(events.keys)
    do {
      try events.log.read { log in
        try log.verify(first...slice.last) { record in
          let event = try reading(at: record.position, in: log) { try opened(record, filter, ring) }
          guard let event else { return }
          slice.events.append(event)
          slice.size += record.size
          guard slice.size >= Slice.limits.bytes else { return }
          slice.last = record.position
          throw Slice.Full()
        }
      }
    } catch is Slice.Full {}
  }

  /// Reports a malformed event as damage at its position.
  private func reading<Value>(at position: Int, in log: LogState? = nil, _ body: () throws -> Value) throws
    -> Value
  {
    do { return try body() } catch let fault as Malformed {
      func damage(in log: LogState) -> any Error {
        log.damage(at: RecordAddress.event(position), "the event cannot be read, for \(fault)")
      }
      throw try log.map(damage(in:)) ?? events.log.read(damage(in:))
    }
  }

  private func opened(_ record: LogRecord, _ filter: EventFilter, _ ring: KeyRing) throws -> OpenedEvent? {
    guard let event = record.event, filter.types.isEmpty || filter.types.contains(event.type) else {
      return nil
    }
    let actor: UserID? = if case .user(let user) = record.sender { UserID(user) } else { nil }
    let plan = events.catalog.event(named: event.type, version: event.version)
    let clear = try plan.map { try Fields(event.clear, of: $0.schema) }
    if let user = filter.user, actor != user {
      guard try plan?.schema.userFields.contains(where: { try clear?.optional($0.number) == user }) == true
      else { return nil }
    }

    var opened = ByteWriter()
    let isOpen = try event.sealed.map { try ring.open($0.box, for: $0.slots, into: &opened) }
    let listed = ListedEvent(
      position: record.position, type: event.type, version: event.version, at: record.at,
      recordedAt: record.recordedAt, actor: actor, data: .null, isErased: isOpen == false,
      owners: try plan?.owners.compactMap { try clear?.optional($0) } ?? [])
    return OpenedEvent(
      listed: listed, schema: plan?.schema, clear: Array(event.clear),
      personal: isOpen == true ? opened.copy() : nil)
  }
}

/// An event whose fields are still CBOR, which takes a small part of the memory that their JSON does.
private struct OpenedEvent {
  /// Without its data.
  let listed: ListedEvent
  let schema: Schema?
  let clear: [UInt8]
  let personal: [UInt8]?

  func rendered() throws -> ListedEvent {
    var event = listed
    event.data = try clear.withUnsafeBytes { clear in
      try (personal ?? []).withUnsafeBytes { try data(clear: clear, personal: personal == nil ? nil : $0) }
    }
    return event
  }

  private func data(clear: Bytes, personal: Bytes?) throws -> JSON {
    guard let schema else {
      var reader = ByteReader(clear)
      return try JSON(cbor: &reader)
    }
    let (clear, personal) = try (Fields(clear, of: schema), personal.map { try Fields($0, of: schema) })
    let members = try schema.fields.compactMap { field -> JSON.Member? in
      guard !field.traits.contains(.secret),
        var value = clear.reader(field.number) ?? personal?.reader(field.number)
      else { return nil }
      return JSON.Member(field.name, try field.shape.json(from: &value))
    }
    return .object(members)
  }
}

import TallybookLog

/// An event in an `EventBatch`. The batch holds the event's fields.
package struct StoredEvent {
  package let position: Int
  package let type: String
  package let version: Int
  package let at: Timestamp
  package let recordedAt: Timestamp
  package let actor: UserID?
  /// Nil if this build does not know the event's type.
  let plan: EventPlan?
  let clear: Range<Int>
  let sealed: (slots: KeySlots, box: Range<Int>)?
}

/// Events as the log stores them. Fields are decrypted and decoded on demand, and only `withSecrets` returns
/// the secrets. Not thread-safe.
package final class EventBatch {
  @exclusivity(unchecked) package internal(set) var events: [StoredEvent] = []
  private let source: EventLog
  @exclusivity(unchecked) private var bytes = ByteWriter()
  /// Each batch has its own key ring, because a ring keeps a cached key after its user is erased.
  private lazy var keys = KeyRing(source.keys)

  init(_ source: EventLog) { self.source = source }

  var size: Int { bytes.count }

  func keep(_ part: Bytes) -> Range<Int> {
    bytes.append(part)
    return bytes.count - part.count..<bytes.count
  }

  /// The fields as a JSON object.
  package func data(of event: StoredEvent) throws -> String {
    try withFields(of: event) { clear, personal in
      String(decoding: try json(clear, personal, along: event.plan?.schema), as: UTF8.self)
    }
  }

  package func listed(_ event: StoredEvent) throws -> ListedEvent {
    try withFields(of: event) { clear, personal in
      let fields = try event.plan.map { try Fields(clear, of: $0.schema) }
      return ListedEvent(
        position: event.position, type: event.type, version: event.version, at: event.at,
        recordedAt: event.recordedAt, actor: event.actor,
        data: try json(clear, personal, along: event.plan?.schema).withUnsafeBytes { try JSON(parsing: $0) },
        isErased: event.sealed != nil && personal == nil,
        owners: try event.plan?.owners.compactMap { try fields?.optional($0) } ?? [])
    }
  }

  /// The typed event, in which a secret is blank.
  func recorded(_ event: StoredEvent) throws -> RecordedEvent {
    guard let plan = event.plan else { throw StoreError.unknownEvent(event.type, version: event.version) }
    let schema = plan.schema
    func withoutSecrets(_ part: Bytes) throws -> [UInt8] {
      try ByteWriter.collect {
        try schema.write(Fields(part, of: schema), keeping: { !$0.traits.contains(.secret) }, to: &$0)
      }
    }
    return try withFields(of: event) { clear, personal in
      let shown = try personal.map(withoutSecrets)
      let value = try withoutSecrets(clear).withUnsafeBytes { clear in
        try (shown ?? []).withUnsafeBytes { personal in
          try schema.withJoined(clear: clear, personal: shown == nil ? nil : personal) { try plan.decode($0) }
        }
      }
      let stamp = Stamp(
        position: event.position, at: event.at, recordedAt: event.recordedAt,
        isBlank: event.sealed != nil && personal == nil)
      return RecordedEvent(value.latest(in: source.catalog), type: event.type, actor: event.actor, stamp)
    }
  }

  /// The whole event, for the store's own checks. Nil if it is unknown, or if an owner is erased.
  func withSecrets(_ event: StoredEvent) throws -> (any BookEvent)? {
    try withFields(of: event) { clear, personal in
      guard event.sealed != nil else { return try event.plan?.decode(clear) }
      return try personal.flatMap { try event.plan?.decode(clear, personal: $0) }
    }
  }

  /// Lends `body` the clear fields, and the personal ones unless an owner is erased.
  private func withFields<Value>(of event: StoredEvent, _ body: (Bytes, Bytes?) throws -> Value) throws
    -> Value
  {
    let all = bytes.bytes
    do {
      return try ByteWriter.withScratch { opened in
        var isOpen = false
        if let sealed = event.sealed {
          isOpen = try keys.open(Bytes(rebasing: all[sealed.box]), for: sealed.slots, into: &opened)
        }
        return try body(Bytes(rebasing: all[event.clear]), isOpen ? opened.bytes : nil)
      }
    } catch let fault as Malformed {
      throw try source.log.read { $0.unreadable(at: event.position, fault) }
    }
  }

  private func json(_ clear: Bytes, _ personal: Bytes?, along schema: Schema?) throws -> [UInt8] {
    guard let schema else {
      var reader = ByteReader(clear)
      return try JSON(cbor: &reader).bytes
    }
    let (clear, personal) = try (Fields(clear, of: schema), personal.map { try Fields($0, of: schema) })
    return try ByteWriter.collect { output in
      output.append(literal: "{")
      for field in schema.fields where !field.traits.contains(.secret) {
        guard var value = clear.reader(field.number) ?? personal?.reader(field.number) else { continue }
        if output.count > 1 { output.append(literal: ",") }
        JSON.string(field.name).write(to: &output)
        output.append(literal: ":")
        try field.shape.write(json: &value, to: &output)
      }
      output.append(literal: "}")
    }
  }
}

extension LogState {
  func unreadable(at position: Int, _ fault: Malformed) -> StoreError {
    damage(at: RecordAddress.event(position), "the event cannot be read, for \(fault)")
  }
}

import TallybookCoding

/// Who sent a command, as the log keeps it.
package enum Sender: Hashable, Sendable {
  case `operator`
  case anonymous
  case user(String)

  package var user: String? { if case .user(let user) = self { user } else { nil } }
}

/// What the log keeps of a command, on the last of its events, or alone if it had none.
/// Its bytes are borrowed, as a record's are.
package struct Receipt {
  /// What it takes to answer the same id again.
  package struct Claim {
    package let command: String
    package let id: CommandID
    /// The first 16 bytes of the digest of what was sent.
    package let digest: SIMD16<UInt8>
    /// Whose keys the digest and a sealed result are under.
    package let slots: KeySlots?
    /// A CBOR item: the result's map, or a byte string that seals it.
    package let result: Bytes?

    package init(command: String, id: CommandID, digest: SIMD16<UInt8>, slots: KeySlots?, result: Bytes?) {
      self.command = command
      self.id = id
      self.digest = digest
      self.slots = slots
      self.result = result
    }
  }

  /// How many events the command has, which end with this record.
  package let events: Int
  package let claim: Claim?

  package init(events: Int, claim: Claim?) {
    self.events = events
    self.claim = claim
  }
}

extension Receipt: CBORCoded {
  package init(cbor reader: inout ByteReader) throws {
    let fields = try Fields(&reader)
    events = try fields.required(1)
    claim = try fields.byteString(4).map { digest in
      guard digest.count == 16 else { throw Malformed("a digest is not 16 bytes long") }
      return try Claim(
        command: fields.required(2), id: fields.required(3),
        digest: digest.loadUnaligned(as: SIMD16<UInt8>.self),
        slots: fields.optional(5), result: fields.item(6))
    }
  }

  package func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, events, in: &writer)
    if let claim {
      fields.put(2, claim.command, in: &writer)
      fields.put(3, claim.id, in: &writer)
      withUnsafeBytes(of: claim.digest) { fields.put(4, byteString: $0, in: &writer) }
      fields.put(5, claim.slots, in: &writer)
      if let result = claim.result { fields.put(6, item: result, in: &writer) }
    }
    fields.finish(in: &writer)
  }
}

/// One record of the log: an event, or the receipt of a command that had none.
/// Its bytes are borrowed, from the transaction that read it or from whoever is writing it.
package struct LogRecord {
  package struct Event {
    package let type: String
    package let version: Int
    /// A map of the fields that are in the clear.
    package let clear: Bytes
    /// A map of the personal fields, sealed under the keys in `slots`.
    package let sealed: (slots: KeySlots, box: Bytes)?

    package init(type: String, version: Int, clear: Bytes, sealed: (slots: KeySlots, box: Bytes)?) {
      self.type = type
      self.version = version
      self.clear = clear
      self.sealed = sealed
    }
  }

  /// The event's position. For a receipt alone, that of the last event before it.
  package let position: Int
  package let recordedAt: Timestamp
  package let at: Timestamp
  package let sender: Sender
  package let event: Event?
  package let receipt: Receipt?
  /// The bytes that it was read from. A copy keeps them, since they are what the tree has hashed.
  private var stored: Bytes?

  /// The length of a record that was read.
  package var size: Int { stored?.count ?? 0 }

  package init(
    position: Int, recordedAt: Timestamp, at: Timestamp, sender: Sender, event: Event?, receipt: Receipt?
  ) {
    self.position = position
    self.recordedAt = recordedAt
    self.at = at
    self.sender = sender
    self.event = event
    self.receipt = receipt
  }

  package init(_ bytes: Bytes) throws {
    let fields = try Fields(bytes)
    stored = bytes
    position = try fields.required(1)
    recordedAt = try fields.required(2)
    at = try fields.optional(3) ?? recordedAt
    sender =
      switch fields.reader(4)?.nextMajor {
      case nil: .operator
      case .text: .user(try fields.required(4))
      default: .anonymous
      }
    event = try fields.item(7).map { clear in
      try Event(
        type: fields.required(5), version: fields.required(6), clear: clear,
        sealed: fields.byteString(9).map { (try fields.required(8), $0) })
    }
    receipt = try fields.optional(10)
  }

  func write(to writer: inout ByteWriter) {
    if let stored { return writer.append(stored) }
    var fields = FieldWriter(&writer)
    fields.put(1, position, in: &writer)
    fields.put(2, recordedAt, in: &writer)
    if at != recordedAt { fields.put(3, at, in: &writer) }
    switch sender {
    case .operator: break
    case .anonymous: fields.put(4, false, in: &writer)
    case .user(let user): fields.put(4, user, in: &writer)
    }
    if let event {
      fields.put(5, event.type, in: &writer)
      fields.put(6, event.version, in: &writer)
      fields.put(7, item: event.clear, in: &writer)
      if let sealed = event.sealed {
        fields.put(8, sealed.slots, in: &writer)
        fields.put(9, byteString: sealed.box, in: &writer)
      }
    }
    fields.put(10, receipt, in: &writer)
    fields.finish(in: &writer)
  }
}

import TallybookCoding

/// Who sent a command, as the log keeps it.
package enum Sender: Hashable, Sendable {
  case `operator`
  case anonymous
  case user(String)

  package var user: String? { if case .user(let user) = self { user } else { nil } }
}

/// The log's record of a command. It is stored with the command's last event, or alone if the command had no
/// events. Its bytes are borrowed, like those of a `LogRecord`.
package struct Receipt {
  /// The idempotency record: what is needed to answer a retry with the same id.
  package struct Claim {
    package let command: BorrowedText
    package let id: CommandID
    /// The first 16 bytes of the digest of what was sent.
    package let digest: SIMD16<UInt8>
    /// The key slots that protect the digest and a sealed result.
    package let slots: KeySlots?
    /// A CBOR item: the result's map, or a byte string that seals it.
    package let result: Bytes?

    package init(
      command: BorrowedText, id: CommandID, digest: SIMD16<UInt8>, slots: KeySlots?, result: Bytes?
    ) {
      self.command = command
      self.id = id
      self.digest = digest
      self.slots = slots
      self.result = result
    }
  }

  /// The number of the command's events, of which this record is the last.
  package let events: Int
  package let claim: Claim?
  /// How many events were emitted by the earlier commands that were sent together with this command.
  package let earlierEvents: Int

  package init(events: Int, claim: Claim?, earlierEvents: Int) {
    self.events = events
    self.claim = claim
    self.earlierEvents = earlierEvents
  }
}

extension Receipt: FieldCoded {
  package init(fields: inout FieldReader) throws {
    events = try fields.required(1)
    let (command, id): (BorrowedText?, CommandID?) = try (fields.optional(2), fields.optional(3))
    if let digest = try fields.byteString(4) {
      guard digest.count == 16 else { throw Malformed("a digest is not 16 bytes long") }
      claim = try Claim(
        command: command.required(2), id: id.required(3),
        digest: digest.loadUnaligned(as: SIMD16<UInt8>.self),
        slots: fields.optional(5), result: fields.item(6))
    } else {
      claim = nil
    }
    earlierEvents = try fields.optional(7) ?? 0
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
    if earlierEvents != 0 { fields.put(7, earlierEvents, in: &writer) }
    fields.finish(in: &writer)
  }
}

/// One record of the log: an event, the receipt of a command that had none, or the shape of a type of event.
/// Its bytes are borrowed, from the transaction that read it or from whoever is writing it.
package struct LogRecord {
  package struct Event {
    package let name: BorrowedText
    package let version: Int
    /// A map of the fields that are in the clear.
    package let clear: Bytes
    /// A map of the personal fields, sealed under the keys in `slots`.
    package let sealed: (slots: KeySlots, box: Bytes)?

    /// The name of its type as a `String`.
    package var type: String { name.description }

    package init(name: BorrowedText, version: Int, clear: Bytes, sealed: (slots: KeySlots, box: Bytes)?) {
      self.name = name
      self.version = version
      self.clear = clear
      self.sealed = sealed
    }
  }

  /// The event's position. For a receipt without an event, the position of the last event before the receipt.
  package let position: Int
  package let recordedAt: Timestamp
  package let at: Timestamp
  package let sender: Sender
  package let event: Event?
  package let receipt: Receipt?
  /// The CBOR of an `EventShape`.
  private(set) var shape: Bytes?
  /// The bytes that the record was read from. A copy of the log keeps these exact bytes, since the tree has
  /// hashed them.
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

  /// A record that holds nothing but the CBOR of an `EventShape`.
  package init(shape: Bytes, after position: Int, recordedAt: Timestamp) {
    self.init(
      position: position, recordedAt: recordedAt, at: recordedAt, sender: .operator, event: nil, receipt: nil)
    self.shape = shape
  }

  /// Most records lack some fields, so this switches on each field number found instead of looking up every field.
  package init(_ bytes: Bytes) throws {
    var (position, version): (Int?, Int?) = (nil, nil)
    var (recordedAt, at): (Timestamp?, Timestamp?) = (nil, nil)
    var (clear, box, shape): (Bytes?, Bytes?, Bytes?) = (nil, nil, nil)
    var (name, slots, receipt): (BorrowedText?, KeySlots?, Receipt?) = (nil, nil, nil)
    var (sender, seen) = (Sender.operator, 0)
    var reader = ByteReader(bytes)
    for _ in 0..<(try reader.readCount(.map)) {
      switch try reader.readFieldNumber(notIn: &seen) {
      case 1: position = try Int(cbor: &reader)
      case 2: recordedAt = try Timestamp(cbor: &reader)
      case 3: at = try Timestamp(cbor: &reader)
      case 4 where reader.nextMajor == .text: sender = .user(try String(cbor: &reader))
      case 4:
        try reader.skipItem()
        sender = .anonymous
      case 5: name = try BorrowedText(cbor: &reader)
      case 6: version = try Int(cbor: &reader)
      case 7: clear = try reader.skipItem()
      case 8: slots = try KeySlots(cbor: &reader)
      case 9: box = try reader.readByteString()
      case 10: receipt = try Receipt(cbor: &reader)
      case 11: shape = try reader.skipItem()
      default: try reader.skipItem()
      }
    }
    guard reader.isAtEnd else { throw Malformed("bytes follow its end") }
    stored = bytes
    self.shape = shape
    self.position = try position.required(1)
    self.recordedAt = try recordedAt.required(2)
    self.at = try at ?? recordedAt.required(2)
    self.sender = sender
    self.receipt = receipt
    event = try clear.map { clear in
      try Event(
        name: name.required(5), version: version.required(6), clear: clear,
        sealed: box.map { (try slots.required(8), $0) })
    }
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
      fields.put(5, event.name, in: &writer)
      fields.put(6, event.version, in: &writer)
      fields.put(7, item: event.clear, in: &writer)
      if let sealed = event.sealed {
        fields.put(8, sealed.slots, in: &writer)
        fields.put(9, byteString: sealed.box, in: &writer)
      }
    }
    fields.put(10, receipt, in: &writer)
    if let shape { fields.put(11, item: shape, in: &writer) }
    fields.finish(in: &writer)
  }
}

extension Optional {
  /// The value of the field with this number, which must be there.
  fileprivate func required(_ number: Int) throws -> Wrapped {
    guard let self else { throw Malformed("field \(number) is missing") }
    return self
  }
}

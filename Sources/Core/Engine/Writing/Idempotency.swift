import TallybookLog

/// How a command's id is recorded, and how a repeated command is answered.
extension Receipt.Claim {
  /// The claim borrows its result from `buffer`.
  init(
    _ command: BorrowedText, id: CommandID, content: [UInt8], result: (any SchemaValue)?, slots: KeySlots?,
    keys: KeyRing, buffer: inout ByteWriter
  ) throws {
    buffer.truncate()
    if let result { try Self.store(result, slots, keys, in: &buffer) }
    self.init(
      command: command, id: id, digest: try Self.digest(of: content, slots, keys) ?? .zero, slots: slots,
      result: buffer.count == 0 ? nil : buffer.bytes)
  }

  fileprivate static func digest(of content: [UInt8], _ slots: KeySlots?, _ keys: KeyRing) throws -> SIMD16<
    UInt8
  >? {
    try content.withUnsafeBytes { try keys.digest(of: $0, for: slots) }?.withBytes {
      $0.loadUnaligned(as: SIMD16<UInt8>.self)
    }
  }

  /// Writes the result without its secrets, and sealed if it holds anything personal.
  private static func store<Value: SchemaValue>(
    _ result: Value, _ slots: KeySlots?, _ keys: KeyRing, in buffer: inout ByteWriter
  ) throws {
    let schema = Value.schema
    guard schema.hasPersonalFields else { return result.write(cbor: &buffer) }
    var shown = ByteWriter()
    try ByteWriter.withScratch { whole in
      result.write(cbor: &whole)
      try schema.write(Fields(whole.bytes, of: schema), keeping: { !$0.traits.contains(.secret) }, to: &shown)
    }
    let isPersonal = schema.fields.contains { $0.traits.contains(.personal) && !$0.traits.contains(.secret) }
    guard let slots, isPersonal else { return buffer.append(shown.bytes) }
    var box = ByteWriter()
    try keys.seal(shown.bytes, for: slots, into: &box)
    buffer.writeByteString(box.bytes)
  }

  fileprivate func result(as type: any SchemaValue.Type, keys: KeyRing) throws -> any SchemaValue {
    guard let result else { throw Malformed("a receipt has no result") }
    var reader = ByteReader(result)
    guard reader.nextMajor == .bytes, let slots else { return try type.init(cbor: result) }
    var opened = ByteWriter()
    if try !keys.open(reader.readByteString(), for: slots, into: &opened) {
      Shape.record(type.schema).writeBlank(to: &opened)
    }
    return try type.init(cbor: opened.copy())
  }
}

extension MessagePlan {
  /// The original outcome, if `record` is the receipt of a command with the same content.
  func repeating(_ record: LogRecord, content: [UInt8], keys: KeyRing) throws -> Outcome? {
    guard let claim = record.receipt?.claim else { throw Malformed("a command id leads to no receipt") }
    // Once the owner is erased there is no digest to compare, and the id alone decides.
    let digest = try Receipt.Claim.digest(of: content, claim.slots, keys)
    guard claim.command == schema.borrowedName, digest == nil || digest == claim.digest else { return nil }
    let result = try resultType.map { try claim.result(as: $0, keys: keys) }
    return Outcome(position: record.position, isDuplicate: true, events: 0, result: result)
  }

  /// The keys for the digest of a command that sealed nothing: those of its actor and the users it names.
  func slotsOfUsers(namedIn content: [UInt8], and caller: Caller, _ core: CoreProjection) throws -> KeySlots?
  {
    let named = try content.withUnsafeBytes { content in
      let fields = try Request.fields(inContent: content, of: schema)
      return try schema.userFields.compactMap { try fields.optional($0.number) as UserID? }
    }
    let slots = try ((caller.user.map { [$0] } ?? []) + named).compactMap(core.slot(of:))
    return slots.first.map { first in KeySlots(first, slots.first { $0 != first }) }
  }
}

extension CoreProjection {
  func receipt(for id: CommandID, from sender: Sender) throws -> RecordAddress? {
    try claims[Self.key(id, sender)].map { $0 > 0 ? .event($0) : .receipt(-$0) }
  }

  mutating func claim(_ id: CommandID, from sender: Sender, at address: RecordAddress) throws {
    switch address {
    case .event(let position): try claims.put(position, at: Self.key(id, sender))
    case .receipt(let number): try claims.put(-number, at: Self.key(id, sender))
    }
  }

  private static func key(_ id: CommandID, _ sender: Sender) -> Pair<CommandID, String> {
    switch sender {
    case .operator: Pair(id, "")
    case .anonymous: Pair(id, "?")
    case .user(let user): Pair(id, user)
    }
  }
}

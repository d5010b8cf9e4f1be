extension Shape {
  /// The JSON for a binary value of this shape.
  package func json(from cbor: [UInt8]) throws -> JSON {
    try cbor.withUnsafeBytes { bytes in
      var reader = ByteReader(bytes)
      return try json(from: &reader)
    }
  }

  package func json(from reader: inout ByteReader) throws -> JSON {
    if reader.readNull() { return .null }
    switch self {
    case .boolean, .integer, .number, .text, .id, .choice, .spelled: return try JSON(cbor: &reader)
    case .amount: return .number(try Amount(cbor: &reader).description)
    case .time: return .string(try Timestamp(cbor: &reader).description)
    case .date: return .string(try LocalDate(cbor: &reader).description)
    case .list(let element, _):
      return .array(try (0..<reader.readCount(.array)).map { _ in try element.json(from: &reader) })
    case .map(let keys, let values):
      let members = try (0..<reader.readCount(.map)).map { _ in
        JSON.Member(try String(cbor: &reader), try values.json(from: &reader))
      }
      guard case .choice(let order) = keys else { return .object(members) }
      return .object(order.compactMap { name in members.first { $0.name == name } })
    case .record(let schema):
      let fields = try Fields(&reader, of: schema)
      var members: [JSON.Member] = []
      for (index, (number, traits)) in schema.layout.enumerated() {
        if var value = fields.reader(number) {
          members.append(
            JSON.Member(schema.fields[index].name, try schema.fields[index].shape.json(from: &value)))
        } else if traits.isSuperset(of: [.required, .nullable]) {
          members.append(JSON.Member(schema.fields[index].name, .null))
        }
      }
      return .object(members)
    }
  }
}

extension JSON {
  /// Any binary value, without its shape: field numbers stand for names, and byte strings are hexadecimal.
  package init(cbor reader: inout ByteReader, depth: Int = 0) throws {
    guard depth < CBOR.maximumDepth else { throw Malformed("it is nested too deep") }
    switch reader.nextMajor {
    case .unsigned, .negative: self.init(try Int(cbor: &reader))
    case .bytes: self = .string(String(hex: try reader.readByteString()))
    case .text: self = .string(try String(cbor: &reader))
    case .array:
      self = .array(try (0..<reader.readCount(.array)).map { _ in try JSON(cbor: &reader, depth: depth + 1) })
    case .map:
      self = .object(
        try (0..<reader.readCount(.map)).map { _ in
          let key = try reader.nextMajor == .text ? String(cbor: &reader) : String(Int(cbor: &reader))
          return Member(key, try JSON(cbor: &reader, depth: depth + 1))
        })
    case _ where reader.next == CBOR.double:
      let value = try Double(cbor: &reader)
      // JSON has no infinity, and text in its place fails validation as it should.
      self = value.isFinite ? .number(String(value)) : .string(String(value))
    default: self = reader.readNull() ? .null : .boolean(try Bool(cbor: &reader))
    }
  }
}

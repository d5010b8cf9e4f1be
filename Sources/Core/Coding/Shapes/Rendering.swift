/// Converts CBOR to JSON text, guided by a shape.
extension Shape {
  package func write(json reader: inout ByteReader, to output: inout ByteWriter) throws {
    if reader.readNull() { return output.append(utf8: "null") }
    switch self {
    case .boolean, .integer, .number, .text, .id, .choice, .formatted: try output.writeJSON(scalar: &reader)
    case .amount: try Amount(cbor: &reader).write(json: &output)
    case .time: try Timestamp(cbor: &reader).write(json: &output)
    case .date: try LocalDate(cbor: &reader).write(json: &output)
    case .list(let element, _):
      output.append(UInt8(ascii: "["))
      for index in 0..<(try reader.readCount(.array)) {
        if index > 0 { output.append(UInt8(ascii: ",")) }
        try element.write(json: &reader, to: &output)
      }
      output.append(UInt8(ascii: "]"))
    case .map(let keys, let values):
      var entries = try (0..<reader.readCount(.map)).map { _ in
        (name: try String(cbor: &reader), value: try reader.skipItem())
      }
      if case .choice(let order) = keys {
        entries = order.compactMap { name in entries.first { $0.name == name } }
      }
      var object = ObjectWriter(&output)
      for entry in entries {
        var value = ByteReader(entry.value)
        object.begin(entry.name, in: &output)
        try values.write(json: &value, to: &output)
      }
      object.finish(in: &output)
    case .record(let schema): try schema.write(json: &reader, to: &output)
    }
  }

  /// The same JSON as a tree, for callers that format it or pick values from it.
  package func json(from reader: inout ByteReader) throws -> JSON {
    try ByteWriter.collect { try write(json: &reader, to: &$0) }.withUnsafeBytes { try JSON(parsing: $0) }
  }

  package func json(from cbor: [UInt8]) throws -> JSON {
    try cbor.withUnsafeBytes { bytes in
      var reader = ByteReader(bytes)
      return try json(from: &reader)
    }
  }
}

extension Schema {
  package func write(jsonOf cbor: Bytes, to output: inout ByteWriter) throws {
    var reader = ByteReader(cbor)
    try write(json: &reader, to: &output)
  }

  fileprivate func write(json reader: inout ByteReader, to output: inout ByteWriter) throws {
    let stored = try Fields(&reader, of: self)
    var object = ObjectWriter(&output)
    for (index, (number, traits)) in layout.enumerated() {
      if var value = stored.reader(number) {
        object.begin(fields[index].name, in: &output)
        try fields[index].shape.write(json: &value, to: &output)
      } else if traits.isSuperset(of: [.required, .nullable]) {
        object.begin(fields[index].name, in: &output)
        output.append(utf8: "null")
      }
    }
    object.finish(in: &output)
  }
}

extension ByteWriter {
  /// Renders by the stored type, so that an error can name the property whose type has changed.
  fileprivate mutating func writeJSON(scalar reader: inout ByteReader) throws {
    switch reader.nextMajor {
    case .unsigned, .negative: writeJSON(try Int(cbor: &reader))
    case .text: writeJSON(utf8: try BorrowedText(cbor: &reader).bytes)
    default: try JSON(cbor: &reader).write(to: &self)
    }
  }
}

extension JSON {
  /// Converts any binary value without a shape. Field numbers replace names, and byte strings become
  /// hexadecimal.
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
      // JSON has no infinity, so a number that is not finite becomes text, which validation then refuses.
      self = value.isFinite ? .number(String(value)) : .string(String(value))
    default: self = reader.readNull() ? .null : .boolean(try Bool(cbor: &reader))
    }
  }
}

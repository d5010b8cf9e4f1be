/// A CBOR map whose keys are field numbers, indexed for reading in any order.
@usableFromInline
package struct Fields {
  /// The highest field number. A map of at most this many entries has a head of two bytes at most.
  package static let limit = 31

  private let bytes: Bytes
  /// Where each field's value starts; 0 where it is absent.
  private var offsets = SIMD32<UInt32>()

  /// With a schema that is keyed by name, the keys are its names, and those that it lacks are passed over.
  package init(_ reader: inout ByteReader, of schema: Schema? = nil) throws {
    bytes = reader.bytes
    var seen = 0
    for _ in 0..<(try reader.readCount(.map)) {
      guard let number = try Self.readKey(&reader, of: schema) else {
        try reader.skipItem()
        continue
      }
      guard (1...Self.limit).contains(number), seen & 1 &<< number == 0,
        let offset = UInt32(exactly: reader.offset)
      else { throw Malformed("field \(number) is unknown or repeated") }
      seen |= 1 &<< number
      offsets.set(lane: number, to: offset)
      try reader.skipItem()
    }
  }

  package init(_ bytes: Bytes, of schema: Schema? = nil) throws {
    var reader = ByteReader(bytes)
    try self.init(&reader, of: schema)
    guard reader.isAtEnd else { throw Malformed("bytes follow its end") }
  }

  @inline(__always)
  private static func readKey(_ reader: inout ByteReader, of schema: Schema?) throws -> Int? {
    guard let schema, schema.isKeyedByName else { return try reader.readHead(.unsigned) }
    return schema[try String(cbor: &reader)]?.number
  }

  /// A reader that stands at the value of a field, or nil if it is absent.
  @usableFromInline package func reader(_ number: Int) -> ByteReader? {
    offsets[number] == 0 ? nil : ByteReader(bytes, at: Int(offsets[number]))
  }

  /// The encoding of a field's value, or nil if it is absent.
  package func item(_ number: Int) throws -> Bytes? {
    var reader = reader(number)
    return try reader?.skipItem()
  }

  package func byteString(_ number: Int) throws -> Bytes? {
    var reader = reader(number)
    return try reader?.readByteString()
  }

  @inlinable
  package func required<Value: CBORCoded>(_ number: Int) throws -> Value {
    guard var reader = reader(number) else { throw Malformed("field \(number) is missing") }
    return try Value(cbor: &reader)
  }

  @inlinable
  package func optional<Value: CBORCoded>(_ number: Int) throws -> Value? {
    guard var reader = reader(number) else { return nil }
    return try Value(cbor: &reader)
  }
}

/// Writes a map of numbered fields without knowing beforehand how many are present.
@usableFromInline
package struct FieldWriter {
  private let start: Int
  @usableFromInline var count = 0

  package init(_ writer: inout ByteWriter) {
    start = writer.count
    writer.writeHead(.map, 0)
  }

  /// Starts a field, whose value the caller writes next.
  @inlinable @inline(__always)
  package mutating func begin(_ number: Int, in writer: inout ByteWriter) {
    count &+= 1
    writer.writeHead(.unsigned, number)
  }

  /// Starts the field at this index of a schema, under the key that the schema uses.
  mutating func begin(fieldAt index: Int, of schema: Schema, in writer: inout ByteWriter) {
    guard schema.isKeyedByName else { return begin(schema.layout[index].number, in: &writer) }
    count += 1
    schema.fields[index].name.write(cbor: &writer)
  }

  /// Writes a field, unless its value is nil.
  @inlinable
  package mutating func put(_ number: Int, _ value: (some CBORCoded)?, in writer: inout ByteWriter) {
    guard let value else { return }
    begin(number, in: &writer)
    value.write(cbor: &writer)
  }

  @inlinable
  package mutating func put(_ number: Int, _ value: some CBORCoded, in writer: inout ByteWriter) {
    begin(number, in: &writer)
    value.write(cbor: &writer)
  }

  package mutating func put(_ number: Int, byteString bytes: Bytes, in writer: inout ByteWriter) {
    begin(number, in: &writer)
    writer.writeByteString(bytes)
  }

  /// Writes a field whose value is encoded already.
  package mutating func put(_ number: Int, item: Bytes, in writer: inout ByteWriter) {
    begin(number, in: &writer)
    writer.append(item)
  }

  package func finish(in writer: inout ByteWriter) {
    if count < 24 { return writer.replace(at: start, with: CBOR.Major.map.rawValue &<< 5 | UInt8(count)) }
    let entries = Array(writer.bytes[(start + 1)...])
    writer.truncate(to: start)
    writer.writeHead(.map, count)
    writer.append(entries)
  }
}

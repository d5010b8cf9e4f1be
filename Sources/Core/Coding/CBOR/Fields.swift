/// A CBOR map of fields, indexed for reading in any order. A `FieldReader` is faster for reading a whole map.
@usableFromInline
package struct Fields {
  /// The highest field number. A map of at most this many entries has a head of two bytes at most.
  package static let limit = 31

  private let bytes: Bytes
  /// Where each field's value starts; 0 where it is absent.
  private var offsets = SIMD32<UInt32>()

  /// If the schema is keyed by name, the map's keys are field names, and unknown names are skipped.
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
    return schema.index(of: try BorrowedText(cbor: &reader).bytes).map { schema.layout[$0].number }
  }

  /// A reader positioned at a field's value, or nil if the field is absent.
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

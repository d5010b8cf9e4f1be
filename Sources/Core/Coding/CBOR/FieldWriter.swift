/// Writes a map of numbered fields without knowing beforehand how many are present.
@usableFromInline
package struct FieldWriter {
  @usableFromInline let start: Int
  @usableFromInline var count = 0

  @inlinable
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

  @inlinable
  package mutating func put(_ number: Int, byteString bytes: Bytes, in writer: inout ByteWriter) {
    begin(number, in: &writer)
    writer.writeByteString(bytes)
  }

  /// Writes a field whose value is encoded already.
  @inlinable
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

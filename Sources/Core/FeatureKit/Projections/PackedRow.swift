/// A row that most commands read or write. `Tools/generate` writes its coding, which is much faster than a
/// `Row`'s. The stored form is the row's stored properties in order, each in its binary form.
package protocol PackedRow: TableValue, CBORCoded {}

extension ByteReader {
  @inlinable
  package mutating func property<Value: CBORCoded>() throws -> Value { try Value(cbor: &self) }
}

extension ByteWriter {
  @inlinable
  package mutating func property(_ value: some CBORCoded) { value.write(cbor: &self) }
}

/// A row that most commands read or write. `Tools/generate` spells out its stored form, which takes a fraction of the
/// time of a `Row`'s: its stored properties in order, each in its binary form.
package protocol PackedRow: TableValue, CBORCoded {}

extension ByteReader {
  @inlinable
  package mutating func property<Value: CBORCoded>() throws -> Value { try Value(cbor: &self) }
}

extension ByteWriter {
  @inlinable
  package mutating func property(_ value: some CBORCoded) { value.write(cbor: &self) }
}

/// A record that knows its schema and its binary form: a generated type, or a `CodableResult`.
package protocol SchemaValue: CBORCoded, Sendable {
  static var schema: Schema { get }
  /// The value itself, or the result inside a `CodableResult`.
  var unwrapped: any Sendable { get }

  func write(json output: inout ByteWriter) throws
}

extension SchemaValue {
  package var unwrapped: any Sendable { self }

  package func write(json output: inout ByteWriter) throws { try writeBySchema(json: &output) }

  /// Writes the JSON by converting the binary form. Most generated results write their JSON directly instead.
  package func writeBySchema(json output: inout ByteWriter) throws {
    try ByteWriter.withScratch { binary in
      write(cbor: &binary)
      try Self.schema.write(jsonOf: binary.bytes, to: &output)
    }
  }

  /// The value as JSON, as other programs see it.
  package func json() throws -> JSON {
    try ByteWriter.collect(write(json:)).withUnsafeBytes { try JSON(parsing: $0) }
  }
}

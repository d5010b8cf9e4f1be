/// A record that knows its schema and its binary form: a generated type, or the box around a `Codable` result.
package protocol SchemaValue: CBORCoded, Sendable {
  static var schema: Schema { get }
  /// The value itself, or the result in the box.
  var unwrapped: any Sendable { get }

  func write(json output: inout ByteWriter) throws
}

extension SchemaValue {
  package var unwrapped: any Sendable { self }

  package func write(json output: inout ByteWriter) throws { try writeBySchema(json: &output) }

  /// Goes by way of its binary form. Most generated results write themselves directly.
  package func writeBySchema(json output: inout ByteWriter) throws {
    try ByteWriter.withScratch { binary in
      write(cbor: &binary)
      try Self.schema.write(jsonOf: binary.bytes, to: &output)
    }
  }

  /// The value as programs outside see it.
  package func json() throws -> JSON {
    try ByteWriter.collect(write(json:)).withUnsafeBytes { try JSON(parsing: $0) }
  }
}

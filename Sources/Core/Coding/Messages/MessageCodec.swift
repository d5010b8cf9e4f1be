// A codec is Sendable because all its stored properties are constant.

/// How the library checks, stores and reads one type of ``BookMessage``. It has nothing for a program to call.
public class MessageCodec: @unchecked Sendable {
  /// Empty if the type has a `mistake`.
  package final let schema: Schema
  /// Why the type has no schema. No book opens with such a type in its features.
  package final let mistake: String?

  init(_ schema: Schema, mistake: String?) {
    self.schema = schema
    self.mistake = mistake
  }
}

/// Converts between values and their canonical CBOR. Generated types and `Codable` types each have a
/// subclass.
package class Codec<Value>: MessageCodec, @unchecked Sendable {
  static var unusable: Codec<Value> {
    Codec(Schema("\(Value.self)", "", []), mistake: "It is neither generated nor a CodableMessage.")
  }

  package func write(_ value: Value, to writer: inout ByteWriter) throws {
    throw Refusal.unlisted(Value.self)
  }

  /// Writes the value, and refuses it wherever its JSON would be refused.
  package func write(validating value: Value, to writer: inout ByteWriter) throws {
    try write(value, to: &writer)
  }

  package func read(_ cbor: Bytes) throws -> Value { throw Refusal.unlisted(Value.self) }

  /// Decodes a value whose fields the caller has already indexed.
  package func read(_ cbor: Bytes, as fields: Fields?) throws -> Value { try read(cbor) }
}

final class GeneratedCodec<Value: SchemaValue>: Codec<Value>, @unchecked Sendable {
  init() { super.init(Value.schema, mistake: nil) }

  override func write(_ value: Value, to writer: inout ByteWriter) { value.write(cbor: &writer) }

  override func write(validating value: Value, to writer: inout ByteWriter) throws {
    let start = writer.count
    value.write(cbor: &writer)
    try schema.validate(Bytes(rebasing: writer.bytes[start...]))
  }

  override func read(_ cbor: Bytes) throws -> Value { try Value(cbor: cbor) }
}

extension Refusal {
  /// The refusal for a command, query or event that none of the book's features lists.
  package static func unlisted(_ type: Any.Type) -> Refusal {
    .invalid(
      "unknown_name",
      "\(type) is in no feature of this book. List it in a Feature, and open the book with that.")
  }
}

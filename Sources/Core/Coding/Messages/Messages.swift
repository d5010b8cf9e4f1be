/// A command, query or event. The standard ones are generated, and your own conform through ``CodableMessage``.
public protocol BookMessage: Sendable {
  /// The type's name, schema and binary form. The library provides it.
  static var messageCodec: MessageCodec { get }
}

/// A request to change something, which a book accepts or refuses.
public protocol BookCommand: BookMessage {
  /// What an accepted command gives back.
  associatedtype Result: Sendable
}

/// A question to a book.
public protocol BookQuery: BookMessage {
  /// The answer.
  associatedtype Result: Sendable
}

/// Something that happened, as the log keeps it for good.
public protocol BookEvent: BookMessage, Codable {}

/// A message whose fields are its `Codable` properties.
///
/// This is the data of a `CodableCommand`, `CodableQuery` or `CodableEvent` without its rules, so it needs no store.
public protocol CodableMessage: BookMessage, Codable, DescribedFields {
  /// What the log, the command line and the server call it, such as `reading.log`.
  static var name: String { get }
}

extension BookMessage {
  /// A codec that refuses every value, since the type is neither generated nor a ``CodableMessage``.
  public static var messageCodec: MessageCodec { Codec<Self>.unusable }

  package static var codec: Codec<Self> { messageCodec as? Codec<Self> ?? .unusable }

  /// The message's fields as JSON, as other programs see them.
  package func fieldsAsJSON() throws -> JSON {
    let codec = Self.codec
    return try Shape.record(codec.schema).json(from: ByteWriter.collect { try codec.write(self, to: &$0) })
  }
}

/// A message that was generated from a schema.
package protocol GeneratedMessage: BookMessage, SchemaValue {}

extension GeneratedMessage {
  /// The codec that was generated from the type's schema.
  public static var messageCodec: MessageCodec { GeneratedCodec<Self>() }
}

extension CodableMessage {
  /// A codec that follows the type's `Codable` conformance.
  public static var messageCodec: MessageCodec {
    CodableCodec<Self>.cached {
      guard case .record(let own) = try ShapeProbe.examine(Self.self).shape else {
        throw Malformed("It must be a struct.")
      }
      guard name.isID else { throw Malformed("Its name must be \(String.idRule).") }
      return Schema(name, "", own.fields, isKeyedByName: true)
    }
  }
}

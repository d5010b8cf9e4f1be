/// Wraps the result of a `Codable` command or query, so that any result, even an `Int`, is a record.
package struct CodableResult<Result: Codable & Sendable>: SchemaValue {
  /// A result must be a JSON object, so a result that is not a struct goes under `value`.
  private struct Record: Codable {
    private enum CodingKeys: CodingKey { case value }

    let result: Result

    init(_ result: Result) { self.result = result }

    init(from decoder: any Decoder) throws {
      result =
        try Self.isWrapped((decoder as? ShapeDecoder)?.shape)
        ? decoder.container(keyedBy: CodingKeys.self).decode(Result.self, forKey: .value)
        : Result(from: decoder)
    }

    func encode(to encoder: any Encoder) throws {
      guard Self.isWrapped((encoder as? ShapeEncoder)?.shape) else { return try result.encode(to: encoder) }
      var container = encoder.container(keyedBy: CodingKeys.self)
      try container.encode(result, forKey: .value)
    }

    private static func isWrapped(_ shape: Shape?) -> Bool {
      if case .record(let schema) = shape { schema.name == wrapperName } else { false }
    }
  }

  private let result: Result
  private let bytes: [UInt8]

  private static var wrapperName: String { "value" }

  /// A receipt stores the result, and nothing marks which of its fields are personal, so all are treated as personal.
  private static var codec: CodableCodec<Record> {
    .cached {
      let finding = try ShapeProbe.examine(Result.self)
      if case .record(let own) = finding.shape, finding.traits.isEmpty {
        if let secret = own.fields.first(where: { $0.traits.contains([.secret, .required]) }) {
          throw Malformed("Property '\(secret.name)' of its result is secret, and so must be optional.")
        }
        return own.refined { _ in .personal }
      }
      guard !finding.shape.hasSecretFields else { throw FieldRule.misplacedSecret }
      let field = Field(
        1, wrapperName, finding.shape, traits: finding.traits.union([.required, .personal]), "")
      return Schema(wrapperName, "", [field], isKeyedByName: true)
    }
  }

  package static var schema: Schema { codec.schema }

  /// Why the type cannot be a result.
  package static var mistake: String? { codec.mistake }

  package var unwrapped: any Sendable { result }

  /// A function that boxes results. It looks the codec up only once, since a lookup costs as much as a small write.
  package static var boxing: @Sendable (Result) throws -> CodableResult {
    { [codec] result in
      CodableResult(result, bytes: try ByteWriter.collect { try codec.write(Record(result), to: &$0) })
    }
  }

  private init(_ result: Result, bytes: [UInt8]) { (self.result, self.bytes) = (result, bytes) }

  package init(cbor reader: inout ByteReader) throws {
    let item = try reader.skipItem()
    (result, bytes) = (try Self.codec.read(item).result, Array(item))
  }

  package func write(cbor writer: inout ByteWriter) { writer.append(bytes) }
}

import Synchronization

private let knownCodecs = Mutex<[ObjectIdentifier: MessageCodec]>([:])

/// The codec of a `Codable` type. Writing always validates, since validation is what puts the fields in order.
final class CodableCodec<Value: Codable>: Codec<Value>, @unchecked Sendable {
  private let shape: Shape

  override init(_ schema: Schema, mistake: String?) {
    shape = .record(schema)
    super.init(schema, mistake: mistake)
  }

  /// The type's codec. The schema is computed once, and any error in computing it becomes the codec's
  /// `mistake`.
  static func cached(describe: () throws -> Schema) -> CodableCodec {
    let type = ObjectIdentifier(Value.self)
    if let known = knownCodecs.withLock({ $0[type] }) { return unsafeDowncast(known, to: CodableCodec.self) }
    let codec: CodableCodec
    do { codec = CodableCodec(try describe(), mistake: nil) } catch {
      codec = CodableCodec(Schema("\(Value.self)", "", []), mistake: "\(error)")
    }
    knownCodecs.withLock { $0[type] = codec }
    return codec
  }

  override func write(_ value: Value, to writer: inout ByteWriter) throws {
    do {
      try ShapeEncoder.encode(value, as: shape) { try schema.validate(CBORView($0), into: &writer) }
    } catch let error as EncodingError {
      throw Refusal.invalid("bad_value", "\(schema.name) cannot be encoded: \(error)")
    }
  }

  override func read(_ cbor: Bytes) throws -> Value { try read(cbor, as: nil) }

  override func read(_ cbor: Bytes, as fields: Fields?) throws -> Value {
    do { return try ShapeDecoder.decode(cbor, as: shape, fields: fields) } catch let error as DecodingError {
      throw Refusal.invalid("bad_value", "Field '\(error.property)' does not suit \(schema.name).")
    }
  }
}

extension DecodingError {
  /// The path of the failing property. The value is left out, since it may be personal.
  fileprivate var property: String {
    let path: [any CodingKey] =
      switch self {
      case .keyNotFound(let key, let context): context.codingPath + [key]
      case .typeMismatch(_, let context), .valueNotFound(_, let context), .dataCorrupted(let context):
        context.codingPath
      @unknown default: []
      }
    return path.map(\.stringValue).joined(separator: ".")
  }
}

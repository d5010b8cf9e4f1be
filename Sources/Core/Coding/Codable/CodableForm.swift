import Foundation

/// Carries a `Codable` value to a schema's binary form and back, by way of its JSON, so that it is held to the
/// same rules as any line.
extension Schema {
  package func encode(_ value: some Encodable) throws -> [UInt8] {
    let encoder = JSONEncoder()
    encoder.dateEncodingStrategy = .custom { try Timestamp($0).encode(to: $1) }
    let data: Data
    do { data = try encoder.encode(value) } catch let error as EncodingError {
      throw Refusal.invalid("bad_value", "\(name) cannot be encoded: \(error)")
    }
    return try data.withUnsafeBytes { try JSONView.read($0) { try validated($0) } }
  }

  package func decode<Value: Decodable>(_ type: Value.Type, from cbor: [UInt8]) throws -> Value {
    let decoder = JSONDecoder()
    decoder.dateDecodingStrategy = .custom { try Timestamp(from: $0).date }
    let text = try cbor.withUnsafeBytes { cbor in try ByteWriter.collect { try write(jsonOf: cbor, to: &$0) }
    }
    do {
      return try decoder.decode(type, from: Data(text))
    } catch let error as DecodingError {
      throw Refusal.invalid("bad_value", "Field '\(error.property)' does not suit \(name).")
    }
  }
}

extension DecodingError {
  /// Only the place is told, since the value may be personal.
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

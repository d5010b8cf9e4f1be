// The building blocks of a generated type's `Codable` conformance, which matches the JSON on the wire.

private struct FieldName: CodingKey {
  let stringValue: String

  var intValue: Int? { nil }

  init(stringValue: String) { self.stringValue = stringValue }
  init?(intValue: Int) { nil }
}

package struct FieldDecoder {
  /// The fields that a JSON line may have besides those of its command or query.
  private static let envelope: Set = ["command", "query", "id", "actor", "at", "zone"]

  private let container: KeyedDecodingContainer<FieldName>

  /// Ignores unknown fields. Use it for a result or an event, to which a later release may add fields.
  package init(_ decoder: any Decoder) throws { container = try decoder.container(keyedBy: FieldName.self) }

  /// Refuses unknown fields. Use it for a command, a query or their parts, where an unknown field is most
  /// likely a typo.
  package init(_ decoder: any Decoder, closedTo schema: Schema) throws {
    try self.init(decoder)
    for key in container.allKeys
    where schema[key.stringValue] == nil && !Self.envelope.contains(key.stringValue) {
      throw DecodingError.dataCorruptedError(
        forKey: key, in: container, debugDescription: "\(schema.name) has no field \(key.stringValue.quoted)."
      )
    }
  }

  package func required<Value: Decodable>(_ name: String) throws -> Value {
    try container.decode(Value.self, forKey: FieldName(stringValue: name))
  }

  package func optional<Value: Decodable>(_ name: String) throws -> Value? {
    try container.decodeIfPresent(Value.self, forKey: FieldName(stringValue: name))
  }

  package func clearable<Value: Codable>(_ name: String) throws -> Clearable<Value>? {
    try optional(name) ?? (container.allKeys.contains { $0.stringValue == name } ? .clear : nil)
  }
}

package struct FieldEncoder {
  private var container: KeyedEncodingContainer<FieldName>

  package init(_ encoder: any Encoder) { container = encoder.container(keyedBy: FieldName.self) }

  package mutating func put(_ name: String, _ value: some Encodable) throws {
    try container.encode(value, forKey: FieldName(stringValue: name))
  }

  package mutating func put(_ name: String, ifPresent value: (some Encodable)?) throws {
    try container.encodeIfPresent(value, forKey: FieldName(stringValue: name))
  }

  package mutating func put(_ name: String, orNull value: (some Encodable)?) throws {
    guard value != nil else { return try container.encodeNil(forKey: FieldName(stringValue: name)) }
    try put(name, ifPresent: value)
  }
}

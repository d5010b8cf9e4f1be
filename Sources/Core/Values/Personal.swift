/// A property of an event that is sealed under the keys of the event's owners. The value is gone once any
/// owner is erased.
public struct Personal<Value: Codable & Sendable>: Sendable {
  /// What was recorded; nil once an owner has been erased.
  public let value: Value?

  /// Marks a value as personal.
  public init(_ value: Value) { self.value = value }

  @usableFromInline init(unlessErased value: Value?) { self.value = value }

  /// Transforms the value, as in an upcast. An erased value stays erased.
  public func map<Other>(_ transform: (Value) throws -> Other) rethrows -> Personal<Other> {
    Personal<Other>(unlessErased: try value.map(transform))
  }
}

extension Personal: Equatable where Value: Equatable {}

extension Personal: Codable {
  /// Decodes the bare value.
  public init(from decoder: any Decoder) throws { value = try Value?(from: decoder) }

  /// Encodes the bare value.
  public func encode(to encoder: any Encoder) throws { try value.encode(to: encoder) }
}

extension KeyedDecodingContainer {
  /// Reads a personal property, which an erasure may have removed.
  @inlinable
  public func decode<Value>(_ type: Personal<Value>.Type, forKey key: Key) throws -> Personal<Value> {
    func plainly<Plain: Decodable>(_ type: Plain.Type) throws -> Plain { try decode(type, forKey: key) }
    return try contains(key) ? plainly(type) : Personal(unlessErased: nil)
  }
}

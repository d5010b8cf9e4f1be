/// A change to an optional field. A nil `Clearable` leaves the field unchanged.
public enum Clearable<Value: Equatable & Sendable>: Equatable, Sendable {
  /// Gives the field this value.
  case set(Value)
  /// Empties the field; `null` in JSON.
  case clear

  /// What the field holds after the change.
  public var value: Value? { if case .set(let value) = self { value } else { nil } }
}

extension Optional {
  /// The field's new value, given its old value. A nil change keeps the old value.
  public func replacing<Value>(_ old: Value?) -> Value? where Wrapped == Clearable<Value> {
    guard let self else { return old }
    return self.value
  }
}

extension Clearable: Codable where Value: Codable {
  /// Decodes the bare value, or null.
  public init(from decoder: any Decoder) throws { self = try Value?(from: decoder).map(Self.set) ?? .clear }

  /// Encodes the bare value, or null.
  public func encode(to encoder: any Encoder) throws { try value.encode(to: encoder) }
}

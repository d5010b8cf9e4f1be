/// Reads and writes a property in its type's own binary form, as generated code would. This is several times
/// faster than going through the type's `Codable` conformance.
class DirectCoder: @unchecked Sendable {
  private let type: Any.Type

  fileprivate init(of type: Any.Type) { self.type = type }

  /// Nil unless the coder is for exactly this type.
  @inline(__always)
  final func typed<Value>(_: Value.Type) -> TypedCoder<Value>? {
    type == Value.self ? unsafeDowncast(self, to: TypedCoder<Value>.self) : nil
  }
}

class TypedCoder<Value>: DirectCoder, @unchecked Sendable {
  fileprivate init() { super.init(of: Value.self) }

  func read(_ reader: inout ByteReader) throws -> Value { throw Malformed("it has no coder") }

  /// Returns false, and writes nothing, for a value that must go through its `Codable` conformance.
  func write(_ value: Value, to writer: inout ByteWriter) -> Bool { false }
}

private final class ScalarCoder<Value: CBORCoded>: TypedCoder<Value>, @unchecked Sendable {
  override func read(_ reader: inout ByteReader) throws -> Value { try Value(cbor: &reader) }

  override func write(_ value: Value, to writer: inout ByteWriter) -> Bool {
    if Value.self == Amount.self, !unsafeBitCast(value, to: Amount.self).survivesDouble { return false }
    value.write(cbor: &writer)
    return true
  }
}

private final class PersonalCoder<Value: Codable & Sendable>: TypedCoder<Personal<Value>>, @unchecked Sendable
{
  private let coder: TypedCoder<Value>

  init(around coder: TypedCoder<Value>) { self.coder = coder }

  override func read(_ reader: inout ByteReader) throws -> Personal<Value> {
    Personal(try coder.read(&reader))
  }

  override func write(_ personal: Personal<Value>, to writer: inout ByteWriter) -> Bool {
    guard let value = personal.value else { return false }
    return coder.write(value, to: &writer)
  }
}

extension CBORCoded {
  static var directCoder: DirectCoder { ScalarCoder<Self>() }
}

extension Personal {
  static func directCoder(around coder: DirectCoder?) -> DirectCoder? {
    coder?.typed(Value.self).map { PersonalCoder(around: $0) }
  }
}

import Foundation
import TallybookCoding

extension TableValue {
  /// Text that changes whenever stored values of this type would be misread.
  ///
  /// - Throws: `UnsupportedType`, for a `Row` with a property that cannot be stored.
  package static func layout() throws -> String {
    guard let row = self as? any Row.Type else { return RowProbe.name(of: self) }
    let probe = RowProbe()
    do { _ = try probe.examine(row) } catch  where !(error is UnsupportedType) {
      // A type may refuse made-up values. What it has asked for until then is all that can be known.
    }
    return probe.layout
  }
}

/// Learns the properties of a `Row` in their order, by letting it decode made-up values.
private final class RowProbe: Decoder, SingleValueDecodingContainer {
  private(set) var layout = ""
  private(set) var codingPath: [any CodingKey] = []
  /// The types that are being decoded, the innermost last.
  private var open: [Any.Type] = []
  fileprivate var hasListedKeys = false

  var userInfo: [CodingUserInfoKey: Any] { [:] }

  /// Whether the type being decoded is nested in itself, so that the next optional or array has to be empty.
  fileprivate var isRecursing: Bool { open.dropLast().contains { $0 == open.last } }

  /// With the cases of an enum, as far as they can be found.
  static func name(of type: Any.Type) -> String {
    "\(type)" + ((type as? any RawRepresentable.Type)?.knownCases.joined(separator: ",") ?? "")
  }

  func examine<Value: Decodable>(_ type: Value.Type) throws -> Value {
    guard !(type is any Unordered.Type) else { throw unsupported(type, "its order varies") }
    guard type != Int128.self, type != UInt128.self else { throw unsupported(type, "it has over 64 bits") }
    layout += Self.name(of: type)
    if let sample = Self.sample(of: type), let value = sample as? Value { return value }
    open.append(type)
    layout += "("
    defer {
      open.removeLast()
      layout += ")"
    }
    hasListedKeys = false
    do { return try Value(from: self) } catch is DecodingError where hasListedKeys {
      throw unsupported(type, "an enum needs raw values")
    }
  }

  fileprivate func examine<Value: Decodable>(_ type: Value.Type, at key: any CodingKey) throws -> Value {
    codingPath.append(key)
    defer { codingPath.removeLast() }
    layout += " \(key.stringValue):"
    return try examine(type)
  }

  fileprivate func isAbsent() -> Bool {
    layout += "?"
    return isRecursing
  }

  private func unsupported(_ type: Any.Type, _ reason: String) -> UnsupportedType {
    let (row, path) = (open.first ?? type, codingPath.map(\.stringValue).joined(separator: "."))
    return UnsupportedType(
      description: "A row cannot hold \(type), since \(reason). It is in property '\(path)' of \(row).")
  }

  private static func sample(of type: Any.Type) -> Any? {
    switch type {
    case is Bool.Type: true
    case is String.Type: "text"
    case is Amount.Type: Amount(1)
    case is Timestamp.Type: Timestamp(milliseconds: 0)
    case is LocalDate.Type: LocalDate(ordinal: 0)
    case is UUID.Type: UUID()
    case let type as any BinaryInteger.Type: type.init(1)
    case let type as any BinaryFloatingPoint.Type: type.init(1.0)
    case let type as any FormattedText.Type: type.init(text: type.examples[0])
    case let type as any RawRepresentable.Type: type.firstCase
    default: nil
    }
  }

  func container<Key>(keyedBy: Key.Type) -> KeyedDecodingContainer<Key> {
    KeyedDecodingContainer(Properties(probe: self))
  }

  func unkeyedContainer() -> any UnkeyedDecodingContainer { Elements(probe: self, isAtEnd: isRecursing) }
  func singleValueContainer() -> any SingleValueDecodingContainer { self }
  func decodeNil() -> Bool { isAbsent() }
  func decode<Value: Decodable>(_ type: Value.Type) throws -> Value { try examine(type) }
}

extension RawRepresentable {
  /// An enum need not list its cases, but it takes one byte at most, and its first case is all zeros.
  fileprivate static var firstCase: Any? {
    switch MemoryLayout<Self>.size {
    case 0: unsafeBitCast((), to: Self.self)
    case 1: unsafeBitCast(UInt8(0), to: Self.self)
    default: nil
    }
  }

  /// Each case with its raw value: all of an enum that lists them, and else those with small numbers.
  fileprivate static var knownCases: [String] {
    guard MemoryLayout<Self>.size <= 1 else { return [] }
    let numbers = (RawValue.self as? any BinaryInteger.Type).map { type in
      (0..<256).compactMap { type.init(exactly: $0) as? RawValue }
    }
    let listed = (self as? any CaseIterable.Type)?.everyCase as? [Self]
    return (listed ?? numbers?.compactMap(Self.init(rawValue:)) ?? []).map { "\($0)=\($0.rawValue)" }
  }
}

extension CaseIterable {
  fileprivate static var everyCase: [Any] { Array(allCases) }
}

private struct Properties<Key: CodingKey>: KeyedDecodingContainerProtocol {
  let probe: RowProbe

  var codingPath: [any CodingKey] { probe.codingPath }

  var allKeys: [Key] {
    probe.hasListedKeys = true
    return []
  }

  func contains(_: Key) -> Bool { true }
  func decodeNil(forKey: Key) -> Bool { probe.isAbsent() }
  func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
    try probe.examine(type, at: key)
  }

  func nestedContainer<Nested>(keyedBy type: Nested.Type, forKey: Key) -> KeyedDecodingContainer<Nested> {
    probe.container(keyedBy: type)
  }

  func nestedUnkeyedContainer(forKey: Key) -> any UnkeyedDecodingContainer { probe.unkeyedContainer() }
  func superDecoder() -> any Decoder { probe }
  func superDecoder(forKey: Key) -> any Decoder { probe }
}

/// Reports its end after one element, but keeps supplying elements to a type that asks for more.
private struct Elements: UnkeyedDecodingContainer {
  let probe: RowProbe
  var isAtEnd: Bool
  var currentIndex = 0

  var codingPath: [any CodingKey] { probe.codingPath }
  var count: Int? { nil }

  func decodeNil() -> Bool { false }

  mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
    (isAtEnd, currentIndex) = (true, currentIndex + 1)
    return try probe.examine(type)
  }

  mutating func nestedContainer<Nested>(keyedBy type: Nested.Type) -> KeyedDecodingContainer<Nested> {
    superDecoder()
    return probe.container(keyedBy: type)
  }

  mutating func nestedUnkeyedContainer() -> any UnkeyedDecodingContainer {
    superDecoder()
    return probe.unkeyedContainer()
  }

  @discardableResult
  mutating func superDecoder() -> any Decoder {
    isAtEnd = true
    return probe
  }
}

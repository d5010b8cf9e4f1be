/// An item in the CBOR that a typed value has written, read in place.
///
/// An integer may be the stored form of an amount, a time or a date. Those values may also appear in their
/// JSON spelling, if a `Codable` type encodes a different type than it decodes.
struct CBORView: InputValue {
  struct Elements: Sequence, IteratorProtocol {
    fileprivate var reader: ByteReader
    fileprivate var count: Int

    mutating func next() -> CBORView? {
      let item = CBORView(at: reader)
      guard count > 0, (try? reader.skipItem()) != nil else { return nil }
      count -= 1
      return item
    }
  }

  struct Members: Sequence, IteratorProtocol {
    fileprivate var parts: Elements

    mutating func next() -> (name: CBORView, value: CBORView)? {
      guard let name = parts.next(), let value = parts.next() else { return nil }
      return (name, value)
    }
  }

  /// An `Encodable` type may write a key again, to replace its value.
  static var refusesRepeatedFields: Bool { false }

  private let reader: ByteReader

  init(at reader: ByteReader) { self.reader = reader }

  /// Throws unless the bytes are one whole item.
  init(_ bytes: Bytes) throws {
    reader = ByteReader(bytes)
    var end = reader
    guard try end.skipItem().count == bytes.count else { throw Malformed("bytes follow its end") }
  }

  var kind: JSONView.Kind {
    switch reader.nextMajor {
    case .text: .string
    case .array: .array
    case .map: .object
    default:
      reader.next == CBOR.null
        ? .null : reader.next == CBOR.true ? .true : reader.next == CBOR.false ? .false : .number
    }
  }

  var bytes: Bytes { read(.text) { try $0.take($0.readHead(.text)) } ?? Bytes(start: nil, count: 0) }
  var text: String { stored.map(String.init) ?? String(decoding: bytes, as: UTF8.self) }
  var elementCount: Int { elements.count }
  var elements: Elements { parts(.array, each: 1) }
  var members: Members { Members(parts: parts(.map, each: 2)) }

  var integer: Int? { stored ?? double.flatMap { Int(exactly: $0) } }
  var number: Double? { double ?? stored.map(Double.init) }

  var amount: Amount? {
    let exact = stored.map(Amount.init(thousandths:))
    if exact?.survivesDouble == true { return exact }
    return (exact?.description ?? double?.description)?.withBytes(Amount.init(digits:))
  }

  var time: Timestamp? {
    guard let time = stored.map(Timestamp.init(milliseconds:)) else { return Timestamp(utf8: bytes) }
    return Timestamp.supported.contains(time) ? time : nil
  }

  var date: LocalDate? {
    guard let day = stored.map(LocalDate.init(ordinal:)) else { return LocalDate(text) }
    return LocalDate.supported.contains(day) ? day : nil
  }

  func fieldIndex(in schema: Schema) -> Int? {
    guard let number = stored else { return schema.index(of: bytes) }
    return schema.layout.firstIndex { $0.number == number }
  }

  private var stored: Int? {
    read(reader.nextMajor == .negative ? .negative : .unsigned) { try Int(cbor: &$0) }
  }

  /// Nil unless the number is finite, since JSON has no other numbers.
  private var double: Double? {
    guard reader.next == CBOR.double else { return nil }
    return read(.simple) { try Double(cbor: &$0) }.flatMap { $0.isFinite ? $0 : nil }
  }

  private func parts(_ major: CBOR.Major, each: Int) -> Elements {
    var reader = reader
    let count = reader.nextMajor == major ? (try? reader.readCount(major)) ?? 0 : 0
    return Elements(reader: reader, count: count * each)
  }

  /// What `body` reads, if the item is of this type.
  @inline(__always)
  private func read<Value>(_ major: CBOR.Major, _ body: (inout ByteReader) throws -> Value) -> Value? {
    var reader = reader
    return reader.nextMajor == major ? try? body(&reader) : nil
  }
}

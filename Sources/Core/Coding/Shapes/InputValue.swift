/// An unvalidated value, read in place: the JSON of a line, or the CBOR of a typed message. The value only
/// reports its content; the validator decides what is allowed.
protocol InputValue {
  associatedtype Elements: Sequence<Self>
  associatedtype Members: Sequence<(name: Self, value: Self)>

  /// Whether a field that is given twice is refused. Otherwise the last counts.
  static var refusesRepeatedFields: Bool { get }

  var kind: JSONView.Kind { get }
  /// A string's UTF-8.
  var bytes: Bytes { get }
  /// A string, or the name of a member.
  var text: String { get }
  var elementCount: Int { get }
  var elements: Elements { get }
  var members: Members { get }

  // Each of these is nil if the value has another type.
  var integer: Int? { get }
  var amount: Amount? { get }
  var number: Double? { get }
  var time: Timestamp? { get }
  var date: LocalDate? { get }

  /// The field that the name of a member stands for.
  func fieldIndex(in schema: Schema) -> Int?
}

extension JSONView: InputValue {
  static var refusesRepeatedFields: Bool { true }

  var elementCount: Int { elements.count }

  var integer: Int? {
    guard kind == .number else { return nil }
    if let plain = plainInteger { return plain }
    return ScaledDecimal(utf8: bytes, decimals: 0).flatMap { $0.isExact ? $0.value : nil } ?? Int(text)
  }

  var amount: Amount? { kind == .number ? plainInteger.map(Amount.init(_:)) ?? Amount(digits: bytes) : nil }
  var number: Double? { kind == .number ? Double(text).flatMap { $0.isFinite ? $0 : nil } : nil }
  var time: Timestamp? { kind == .string ? Timestamp(utf8: bytes) : nil }
  var date: LocalDate? { kind == .string ? LocalDate(text) : nil }

  func fieldIndex(in schema: Schema) -> Int? { schema.index(of: bytes) }

  /// The number, if it is only a few digits, as most numbers are.
  private var plainInteger: Int? {
    guard bytes.count < 15 else { return nil }
    var value = 0
    for byte in bytes {
      guard byte &- 48 < 10 else { return nil }
      value = value &* 10 &+ Int(byte &- 48)
    }
    return value
  }
}

extension Amount {
  /// The amount that a JSON number stands for.
  init?(digits: Bytes) {
    if let scaled = ScaledDecimal(utf8: digits, decimals: 3) {
      self.init(thousandths: scaled.value)
    } else {
      guard let whole = Int(String(decoding: digits, as: UTF8.self)) else { return nil }
      self.init(whole)
    }
  }
}

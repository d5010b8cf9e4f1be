import Foundation

/// One value that a `ShapeDecoder` reads, with the current shape of its type.
///
/// Scalars are read by their stored type, so that an error can name the property whose type has changed.
struct StoredValue {
  /// Nil for a null that is stored by leaving the field out.
  let reader: ByteReader?
  let shape: Shape

  var isNull: Bool { reader == nil || reader?.next == CBOR.null }

  enum Scalar<Value> {
    case value(Value)
    /// The type decodes itself.
    case composite
    case unsuitable
  }

  func scalar<Value>(_ type: Value.Type) throws -> Scalar<Value> {
    func found<Found>(_ value: Found?) -> Scalar<Value> {
      value.flatMap { exactly($0) }.map(Scalar.value) ?? .unsuitable
    }
    if type == String.self { return found(try text) }
    if type == Int.self { return found(try integer) }
    if type == Bool.self {
      return found(reader?.next == CBOR.true ? true : reader?.next == CBOR.false ? false : nil)
    }
    if type == Double.self { return found(try number) }
    if type == Float.self { return found(try float) }
    if type == Timestamp.self { return found(try time) }
    if type == Date.self { return found(try time?.date) }
    if type == LocalDate.self, case .date = shape { return found(view?.date) }
    if type == Amount.self, case .amount = shape, let amount = try stored.map(Amount.init(thousandths:)),
      amount.survivesDouble
    {
      return found(amount)
    }
    if type == URL.self { return found(try text.flatMap { URL(string: $0) }) }
    if type == Data.self { return found(try text.flatMap { Data(base64Encoded: $0) }) }
    guard isSizedInteger(type), let type = type as? any BinaryInteger.Type else { return .composite }
    return try integer.flatMap { type.init(exactly: $0) as? Value }.map(Scalar.value) ?? .unsuitable
  }

  private var view: CBORView? { reader.map(CBORView.init(at:)) }

  /// The integer that is stored, whatever it stands for.
  private var stored: Int? {
    get throws {
      guard var reader, reader.nextMajor == .unsigned || reader.nextMajor == .negative else { return nil }
      return try Int(cbor: &reader)
    }
  }

  private var text: String? {
    get throws {
      switch shape {
      case .time: return try stored.map { Timestamp(milliseconds: $0).description }
      case .date: return try stored.map { LocalDate(ordinal: $0).description }
      case .amount, .list, .map, .record: return nil
      default:
        guard var reader, reader.nextMajor == .text else { return nil }
        return try String(cbor: &reader)
      }
    }
  }

  private var integer: Int? {
    get throws {
      switch shape {
      case .amount: try stored.flatMap { $0.isMultiple(of: 1000) ? $0 / 1000 : nil }
      case .time, .date, .list, .map, .record: nil
      default: view?.integer
      }
    }
  }

  private var number: Double? {
    get throws {
      switch shape {
      case .amount: try stored.flatMap { Double(Amount(thousandths: $0).description) }
      case .time, .date, .list, .map, .record: nil
      default: view?.number
      }
    }
  }

  /// The float nearest to the number's decimal, unless the number is too large or too small for one.
  private var float: Float? {
    get throws {
      guard let number = try number, let float = Float(number.description) else { return nil }
      return float.isFinite && (float != 0 || number == 0) ? float : nil
    }
  }

  private var time: Timestamp? {
    get throws {
      guard case .time = shape else { return try text.flatMap { Timestamp($0) } }
      return try stored == nil ? nil : view?.time
    }
  }
}

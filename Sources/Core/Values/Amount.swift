/// A quantity with three exact decimals, so that sums do not depend on their order.
public struct Amount: Hashable, Comparable, AdditiveArithmetic, Sendable {
  /// The quantity times 1,000.
  public let thousandths: Int

  /// An amount of this many thousandths.
  public init(thousandths: Int) { self.thousandths = thousandths }

  /// An amount of whole units. A value out of range is clamped, and every field refuses the clamped amount.
  public init(_ whole: Int) {
    let (product, overflow) = whole.multipliedReportingOverflow(by: 1000)
    thousandths = overflow ? (whole < 0 ? .min : .max) : product
  }

  /// The amount nearest to `value`, or nil if that is not finite or too large.
  public init?(rounding value: Double) { self.init(String(value)) }

  /// The whole units, without the decimals.
  public var whole: Int { thousandths / 1000 }

  /// Whether the first is the smaller.
  public static func < (left: Amount, right: Amount) -> Bool { left.thousandths < right.thousandths }

  /// The sum.
  public static func + (left: Amount, right: Amount) -> Amount {
    Amount(thousandths: left.thousandths + right.thousandths)
  }

  /// The difference.
  public static func - (left: Amount, right: Amount) -> Amount {
    Amount(thousandths: left.thousandths - right.thousandths)
  }
}

extension Amount: ExpressibleByIntegerLiteral, ExpressibleByFloatLiteral {
  /// An amount of this many whole units.
  public init(integerLiteral value: Int) { self.init(value) }

  /// The amount nearest to the literal.
  public init(floatLiteral value: Double) { self = Amount(rounding: value) ?? Amount(thousandths: .max) }
}

extension Amount: LosslessStringConvertible {
  /// Reads a decimal number, and rounds it half up to three decimals.
  public init?(_ text: String) {
    guard let scaled = ScaledDecimal(text, decimals: 3) else { return nil }
    thousandths = scaled.value
  }

  /// The number, without trailing zeros.
  public var description: String {
    var fraction = abs(thousandths % 1000).padded(to: 3)
    while fraction.last == "0" { fraction.removeLast() }
    return (thousandths < 0 && whole == 0 ? "-" : "") + String(whole)
      + (fraction.isEmpty ? "" : "." + fraction)
  }
}

extension Amount: Codable {
  /// Decodes a number.
  public init(from decoder: any Decoder) throws {
    let container = try decoder.singleValueContainer()
    guard let amount = Amount(rounding: try container.decode(Double.self)) else {
      throw DecodingError.dataCorruptedError(in: container, debugDescription: "The amount is too large.")
    }
    self = amount
  }

  /// Encodes it as a number.
  public func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    try container.encode(Double(thousandths) / 1000)
  }
}

/// A decimal number as an integer count of some power of ten, read without passing through a double.
package struct ScaledDecimal {
  /// The number times ten to the power of `decimals`, rounded half away from zero.
  package private(set) var value = 0
  /// Whether nothing was rounded away.
  package private(set) var isExact = true

  /// Reads digits with an optional sign, point and exponent. Nil if the text is not a number, or the value
  /// does not fit.
  package init?(_ text: String, decimals: Int) {
    guard let scaled = text.withBytes({ ScaledDecimal(utf8: $0, decimals: decimals) }) else { return nil }
    self = scaled
  }

  package init?(utf8 text: Bytes, decimals: Int) {
    let isNegative = text.first == UInt8(ascii: "-")
    let mantissa = text.dropFirst(isNegative ? 1 : 0).prefix { $0 | 0x20 != UInt8(ascii: "e") }
    let point = mantissa.firstIndex(of: UInt8(ascii: ".")) ?? mantissa.endIndex
    guard mantissa.count > (point < mantissa.endIndex ? 1 : 0),
      let exponent = mantissa.endIndex < text.count
        ? Int16(String(decoding: text[mantissa.endIndex...].dropFirst(), as: UTF8.self)) : 0
    else { return nil }

    // The number of digits that remain before the rounding position.
    var kept = point - mantissa.startIndex + Int(exponent) + decimals
    for index in mantissa.indices where index != point {
      let digit = Int(text[index]) - 48
      guard (0...9).contains(digit), kept <= 0 || append(digit) else { return nil }
      if kept <= 0, digit != 0 { isExact = false }
      if kept == 0, digit >= 5 { value += 1 }
      kept -= 1
    }
    for _ in 0..<max(0, kept) where !append(0) { return nil }
    if isNegative { value = -value }
  }

  /// Returns false if the value would not fit.
  private mutating func append(_ digit: Int) -> Bool {
    guard value < Int.max / 10 - 1 else { return false }
    value = value * 10 + digit
    return true
  }
}

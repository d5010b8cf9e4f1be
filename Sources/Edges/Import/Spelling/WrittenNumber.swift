import Tallybook

/// A number as people write it: `1,234.5`, `1.234,5`, `1 234`, `1.2E+3` or `5.2 km`.
struct WrittenNumber {
  typealias Mark = ImportOptions.DecimalMark

  /// What follows the digits, such as a unit.
  let suffix: String
  private let withPoint: Double?
  private let withComma: Double?

  /// Nil unless the text is a number with a decimal point or a decimal comma.
  init?(_ text: String) {
    let bytes = Array(text.plain.replacing("’", with: "'").utf8)
    var digits = bytes.prefix { $0.isDigit || "+-., '".utf8.contains($0) }
    var exponent = bytes[digits.endIndex...].prefix { $0.isDigit || "eE+-".utf8.contains($0) }
    if exponent.last?.isDigit != true { exponent = [] }
    suffix = String(decoding: bytes.dropFirst(digits.count + exponent.count), as: UTF8.self).trimmed
    while digits.last == 32 { digits.removeLast() }
    withPoint = Self.value(digits, exponent, mark: UInt8(ascii: "."))
    withComma = Self.value(digits, exponent, mark: UInt8(ascii: ","))
    guard withPoint != nil || withComma != nil else { return nil }
  }

  func value(_ mark: Mark) -> Double? { mark == .point ? withPoint : withComma }

  /// The mark that this number proves its file to use: `8.5` does, but `8.500` and `8` do not.
  var provenMark: Mark? { withComma == nil ? .point : withPoint == nil ? .comma : nil }

  /// The two readings of a number such as `8.500`, where they differ.
  var doubt: (decimal: Double, thousands: Double, markIfDecimal: Mark)? {
    guard let withPoint, let withComma, withPoint != withComma else { return nil }
    return abs(withPoint) < abs(withComma) ? (withPoint, withComma, .point) : (withComma, withPoint, .comma)
  }

  private static func value(_ digits: ArraySlice<UInt8>, _ exponent: ArraySlice<UInt8>, mark: UInt8)
    -> Double?
  {
    let sign = digits.prefix(1).filter { "+-".utf8.contains($0) }
    let parts = digits.dropFirst(sign.count).split(separator: mark, omittingEmptySubsequences: false)
    let fraction = parts.count == 2 ? parts[1] : []
    let groups = parts[0].split(omittingEmptySubsequences: false) { !$0.isDigit }
    let separators = Set(parts[0].filter { !$0.isDigit })
    let isGrouped =
      separators.count == 1 && separators.isDisjoint(with: "+-".utf8) && exponent.isEmpty
      && (1...3).contains(groups[0].count) && groups[0].first != UInt8(ascii: "0") && groups.last?.count == 3
      // Two digits make a group in the middle of an Indian number: 1,23,456.
      && groups.dropFirst().allSatisfy { (2...3).contains($0.count) }
    guard parts.count <= 2, fraction.allSatisfy(\.isDigit), separators.isEmpty || isGrouped,
      digits.contains(where: \.isDigit)
    else { return nil }
    let spelled = [sign, Array(groups.joined()), [UInt8(ascii: ".")], Array(fraction), Array(exponent)]
    return Double(String(decoding: spelled.joined(), as: UTF8.self))
  }
}

extension Double {
  /// A number that a program wrote. Some write a decimal comma where their user's language has one.
  init(field: String?, _ name: String) throws {
    guard let field else { throw RowError("It has no \(name).") }
    let direct = field.utf8.allSatisfy { $0.isDigit || $0 == 46 } ? Double(field) : nil
    let number = direct == nil ? WrittenNumber(field) : nil
    let written =
      number?.suffix == "" ? number?.doubt?.decimal ?? number?.value(number?.provenMark ?? .point) : nil
    guard let value = direct ?? written, value.isFinite else {
      throw RowError("Its \(name), \(field.quoted), is not a number.")
    }
    self = value
  }
}

extension Amount {
  init(measured value: Double, _ name: String) throws {
    guard value >= 0 else { throw RowError("Its \(name) is negative.") }
    guard value < 1e12 else { throw RowError("Its \(name) is far too large.") }
    self.init(thousandths: Int((value * 1000).rounded()))
  }
}

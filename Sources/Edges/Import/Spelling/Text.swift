import Foundation
import Tallybook

extension StringProtocol {
  /// The text without the white space around it.
  var trimmed: String {
    let isPlain = { (byte: UInt8?) in byte.map { $0 > 32 && $0 < 128 } ?? true }
    let text = String(self)
    if isPlain(text.utf8.first), isPlain(text.utf8.last) { return text }
    return text.trimmingCharacters(in: .whitespacesAndNewlines)
  }
}

extension String {
  /// The text with full-width characters and no-break spaces as plain ones, and trimmed.
  var plain: String {
    (utf8.allSatisfy { $0 < 128 } ? self : precomposedStringWithCompatibilityMapping).trimmed
  }

  /// Only the letters and digits, in lower case: `Total Steps`, `total_steps` and `TotalSteps` are one name.
  var folded: String { plain.lowercased().filter { $0.isLetter || $0.isNumber } }

  /// The text with single spaces for all white space.
  var squeezed: String { split(whereSeparator: \.isWhitespace).joined(separator: " ") }

  var isDigits: Bool { !isEmpty && utf8.allSatisfy(\.isDigit) }
}

extension UInt8 {
  var isDigit: Bool { (48...57).contains(self) }
  var isLetter: Bool { (97...122).contains(self | 0x20) }
}

extension UserID {
  /// The id in a cell. A spreadsheet's `107.0` is user 107.
  init(cell: String) throws {
    let text = cell.plain
    guard !text.isDigits || !text.isID else {
      self.init(text)
      return
    }
    let parts = text.split(separator: ".", omittingEmptySubsequences: false).map(String.init)
    if let number = WrittenNumber(text), number.suffix.isEmpty,
      !text.isID || parts.last?.count == 3 && number.value(.comma) != nil
    {
      throw RowError(
        "\(cell.quoted) is a user id that a spreadsheet took for a number. Save the column as text.")
    }
    guard text.isID, !["NaN", "nan", "inf", "NA", "null", "NULL", "None"].contains(text) else {
      throw RowError("\(cell.quoted) is no user id, which is \(String.idRule).")
    }
    self.init(
      parts.count == 2 && parts[0].isDigits && parts[1].isDigits && Int(parts[1]) == 0 ? parts[0] : text)
  }
}

import TallybookFeatureKit

extension String {
  /// The form in which typed answers are compared: without the differences that keyboards and habits make.
  var canonicalAnswer: String {
    // Replace quotes first, since Unicode's normalization treats some of them as accents.
    let plain = replacingScalars(\.plainMark).simplified.replacingScalars(\.plainLetter)
    let text = plain.allSatisfy(\.isPunctuation) ? plain : String(plain.withoutOuterPunctuation)
    return text.canonicalNumber ?? text
  }

  private func replacingScalars(_ replacement: (Unicode.Scalar) -> String?) -> String {
    unicodeScalars.reduce(into: "") { $0 += replacement($1) ?? String($1) }
  }

  /// Without the marks that open or close a sentence, and without quotes around the whole.
  private var withoutOuterPunctuation: Substring {
    var rest = self[...]
    while let first = rest.first, let last = rest.last {
      if last.unicodeScalars.allSatisfy(\.properties.isTerminalPunctuation) {
        rest = rest.dropLast()
      } else if first == "¿" || first == "¡" {
        rest = rest.dropFirst()
      } else if first == "'", last == "'" {
        rest = rest.dropFirst().dropLast()
      } else {
        break
      }
    }
    return rest
  }

  /// The shortest spelling of a number, or nil for any other text. The number stays text, so no digit is
  /// rounded away.
  private var canonicalNumber: String? {
    let unsigned = dropFirst(first == "-" || first == "+" ? 1 : 0)
    guard let (whole, fraction) = unsigned.digitsAroundDecimalMark else { return nil }
    let units = whole.drop { $0 == "0" }
    let decimals = String(fraction.reversed().drop { $0 == "0" }.reversed())
    let magnitude = (units.isEmpty ? "0" : String(units)) + (decimals.isEmpty ? "" : "." + decimals)
    return first == "-" && magnitude != "0" ? "-" + magnitude : magnitude
  }
}

extension Substring {
  /// The digits before and after the decimal mark, which may be a point or a comma. If a single mark could
  /// also separate thousands, a comma is read that way and a point is not: 1,500 is 1500, and 1.500 is 1.5.
  fileprivate var digitsAroundDecimalMark: (whole: String, fraction: String)? {
    let marks = filter { !("0"..."9").contains($0) || !$0.isASCII }
    guard marks.count < count, marks.allSatisfy({ $0 == "." || $0 == "," }) else { return nil }
    if marks != ".", let whole = ungrouped { return (whole, "") }
    guard let mark = marks.last, let place = firstIndex(of: mark), place == lastIndex(of: mark) else {
      return nil
    }
    return self[..<place].ungrouped.map { ($0, String(self[index(after: place)...])) }
  }

  /// The digits of a whole number, if it has no marks or one kind of mark between its thousands.
  private var ungrouped: String? {
    guard let mark = first(where: { !$0.isNumber }) else { return String(self) }
    let groups = split(separator: mark, omittingEmptySubsequences: false)
    let isGrouped =
      first != "0" && (1...3).contains(groups[0].count)
      && groups.dropFirst().allSatisfy { $0.count == 3 && $0.allSatisfy(\.isNumber) }
    return isGrouped ? groups.joined() : nil
  }
}

extension Unicode.Scalar {
  /// The canonical character for any quote or dash.
  fileprivate var plainMark: String? {
    if properties.isQuotationMark || "`´ʹʻʼʽ′″".unicodeScalars.contains(self) { return "'" }
    return properties.isDash ? "-" : nil
  }

  /// The plain spelling of a small letter that Unicode does not split into a base and an accent, or of a
  /// digit of another script. Spaces and invisible characters are dropped.
  fileprivate var plainLetter: String? {
    switch self {
    case "æ": "ae"
    case "đ", "ð": "d"
    case "ħ": "h"
    case "ı": "i"
    case "ł": "l"
    case "ŋ": "n"
    case "ø": "o"
    case "œ": "oe"
    case "ß": "ss"
    case "ŧ": "t"
    case "þ": "th"
    case _ where properties.isWhitespace || properties.isDefaultIgnorableCodePoint: ""
    case _ where properties.numericType == .decimal: properties.numericValue.map { String(Int($0)) }
    default: nil
    }
  }
}

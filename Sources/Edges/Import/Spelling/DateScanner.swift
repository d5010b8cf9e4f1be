import Tallybook

/// Reads the parts of a date and time in the spellings that spreadsheets and exports use.
struct DateScanner {
  private typealias Number = (value: Int, digits: Int)

  private let bytes: Bytes
  private var index = 0
  /// Whether the date was written without separators, as its time may then be too.
  private var isCompact = false

  init(_ bytes: Bytes) { self.bytes = bytes }

  var isAtEnd: Bool { index == bytes.count }

  /// The whole text as a number of days or seconds, unless its length suggests a compact date such as
  /// `20160412`.
  func count() -> Double? {
    guard bytes.count != 8 || bytes.contains(46), bytes.count != 14 || bytes.contains(46),
      bytes.allSatisfy({ $0.isDigit || $0 == 46 })
    else { return nil }
    return Double(String(decoding: bytes, as: UTF8.self))
  }

  /// The day under either order. The two are the same where the spelling leaves no doubt.
  mutating func day() -> (dayFirst: LocalDate?, monthFirst: LocalDate?, isDotted: Bool)? {
    if name(among: Self.weekdays) != nil { skip(", .") }
    if let month = name(among: Self.months) {
      guard let day = numberAfterSeparator(), let year = numberAfterSeparator() else { return nil }
      return certain(year, month, day)
    }
    guard let first = number(upTo: 8) else { return nil }
    if first.digits == 8 {
      isCompact = true
      return certain((first.value / 10_000, 4), first.value / 100 % 100, (first.value % 100, 2))
    }
    let isDotted = next == "."
    skip("/-. ")
    let named = name(among: Self.months)
    guard let second = named ?? number(upTo: 2)?.value, let third = numberAfterSeparator() else { return nil }
    if first.digits == 4 { return certain(first, second, third) }
    if named != nil { return certain(third, second, first) }
    return (date(third, second, first), date(third, first.value, (second, 2)), isDotted)
  }

  /// Milliseconds since midnight.
  mutating func clock() -> Int? {
    let start = index
    skip("Tt, ")
    guard var hour = number(upTo: 2)?.value else { return restart(at: start) }
    let minute = clockPart()
    let second = clockPart()
    var fraction = 0
    if second != nil, accept(".") || accept(",") {
      var weight = 100
      while let digit = number(upTo: 1) {
        (fraction, weight) = (fraction + digit.value * weight, weight / 10)
      }
    }
    skip(" ")
    if let half = name(among: ["am", "pm"]) {
      guard hour <= 12 else { return restart(at: start) }
      hour = hour % 12 + (half - 1) * 12
    } else if minute == nil {
      return restart(at: start)
    }
    guard hour < 24, minute ?? 0 < 60, second ?? 0 <= 60 else { return restart(at: start) }
    return ((hour * 60 + (minute ?? 0)) * 60 + min(second ?? 0, 59)) * 1000 + fraction
  }

  /// Minutes ahead of UTC.
  mutating func offset() -> Int? {
    skip(" ")
    let start = index
    let isUTC = accept("Z") || accept("z") || name(among: ["utc", "gmt"]) != nil
    let isBehind = accept("-")
    guard isBehind || accept("+") else { return isUTC ? 0 : nil }
    guard let hours = number(upTo: 2)?.value else { return restart(at: start) }
    _ = accept(":")
    let minutes = number(upTo: 2)?.value ?? 0
    guard minutes < 60, hours * 60 + minutes <= 18 * 60 else { return restart(at: start) }
    return (hours * 60 + minutes) * (isBehind ? -1 : 1)
  }

  private static let months =
    "january february march april may june july august september october november december".words
  private static let weekdays = "monday tuesday wednesday thursday friday saturday sunday".words

  private var next: Unicode.Scalar? { index < bytes.count ? Unicode.Scalar(bytes[index]) : nil }

  private func certain(_ year: Number, _ month: Int, _ day: Number) -> (LocalDate?, LocalDate?, Bool) {
    let date = date(year, month, day)
    return (date, date, false)
  }

  private func date(_ year: Number, _ month: Int, _ day: Number) -> LocalDate? {
    guard year.digits == 4 || year.digits == 2, day.digits <= 2 else { return nil }
    let century = year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900
    return LocalDate(year: century + year.value, month: month, day: day.value)
  }

  private mutating func restart(at start: Int) -> Int? {
    index = start
    return nil
  }

  private mutating func clockPart() -> Int? {
    let start = index
    guard accept(":") || isCompact, let part = number(upTo: 2), part.digits == 2 else {
      return restart(at: start)
    }
    return part.value
  }

  private mutating func numberAfterSeparator() -> Number? {
    skip("/-., ")
    guard let number = number(upTo: 4) else { return nil }
    _ = name(among: ["st", "nd", "rd", "th"])
    return number
  }

  private mutating func number(upTo limit: Int) -> Number? {
    var number = (value: 0, digits: 0)
    while number.digits < limit, index < bytes.count, bytes[index].isDigit {
      number = (number.value * 10 + Int(bytes[index] - 48), number.digits + 1)
      index += 1
    }
    return number.digits > 0 ? number : nil
  }

  /// The index, from 1, of the name that the next word matches in full or by at least three letters.
  private mutating func name(among names: @autoclosure () -> [String]) -> Int? {
    guard index < bytes.count, bytes[index].isLetter else { return nil }
    let word = String(decoding: bytes[index...].prefix(while: \.isLetter), as: UTF8.self).lowercasedASCII
    guard let found = names().firstIndex(where: { $0 == word || word.count >= 3 && $0.hasPrefix(word) })
    else {
      return nil
    }
    index += word.count
    return found + 1
  }

  private mutating func accept(_ expected: Unicode.Scalar) -> Bool {
    guard next == expected else { return false }
    index += 1
    return true
  }

  private mutating func skip(_ characters: String) {
    while index < bytes.count, characters.utf8.contains(bytes[index]) { index += 1 }
  }
}

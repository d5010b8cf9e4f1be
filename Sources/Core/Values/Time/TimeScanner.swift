/// Parses the parts of an RFC 3339 time. Foundation's fast parser accepts 30 February and trailing junk, and
/// its strict parser is a hundred times slower than this type.
struct TimeScanner {
  private let text: Bytes
  private var offset = 0

  private init(_ text: Bytes) { self.text = text }

  /// What `part` reads, if that is all of `text`.
  static func read<Value>(_ text: Bytes, _ part: (inout TimeScanner) -> Value?) -> Value? {
    var scanner = TimeScanner(text)
    let value = part(&scanner)
    return scanner.offset == text.count ? value : nil
  }

  mutating func date() -> LocalDate? {
    guard let year = number(digits: 4, upTo: 9999), accept("-"), let month = number(upTo: 12), accept("-"),
      let day = number(upTo: 31)
    else { return nil }
    return LocalDate(year: year, month: month, day: day)
  }

  mutating func timestamp() -> Timestamp? {
    guard let date = date(), accept("T") || accept("t") || accept(" "), let minutes = hoursAndMinutes(),
      accept(":"), let seconds = number(upTo: 60), let fraction = fraction(), let zone = offsetMinutes()
    else { return nil }
    // A leap second counts as the second before it, so that it stays on its day.
    return Timestamp(milliseconds: fraction)
      .adding(days: date.ordinal, minutes: minutes - zone, seconds: min(seconds, 59))
  }

  mutating func offsetMinutes() -> Int? {
    if accept("Z") || accept("z") { return 0 }
    if accept("-") { return hoursAndMinutes().map { -$0 } }
    return accept("+") ? hoursAndMinutes() : nil
  }

  private mutating func hoursAndMinutes() -> Int? {
    guard let hours = number(upTo: 23), accept(":"), let minutes = number(upTo: 59) else { return nil }
    return hours * 60 + minutes
  }

  private mutating func fraction() -> Int? {
    guard accept(".") else { return 0 }
    guard var milliseconds = digit().map({ $0 * 100 }) else { return nil }
    var weight = 10
    while let digit = digit() {
      milliseconds += digit * weight
      weight /= 10
    }
    return milliseconds
  }

  @inline(__always)
  private mutating func number(digits: Int = 2, upTo limit: Int) -> Int? {
    var value = 0
    for _ in 0..<digits {
      guard let digit = digit() else { return nil }
      value = value &* 10 &+ digit
    }
    return value <= limit ? value : nil
  }

  @inline(__always)
  private mutating func digit() -> Int? {
    guard offset < text.count, case let digit = text[offset] &- 48, digit < 10 else { return nil }
    offset &+= 1
    return Int(digit)
  }

  @inline(__always)
  private mutating func accept(_ expected: Unicode.Scalar) -> Bool {
    guard offset < text.count, UInt32(text[offset]) == expected.value else { return false }
    offset &+= 1
    return true
  }
}

/// Reads the parts of RFC 3339. Foundation's fast reader accepts 30 February and trailing junk, and its
/// strict one is a hundred times slower than this.
struct TimeScanner {
  private var rest: Slice<Bytes>

  /// What `part` reads, if that is all of `text`.
  static func read<Value>(_ text: Bytes, _ part: (inout TimeScanner) -> Value?) -> Value? {
    var scanner = TimeScanner(rest: text[...])
    let value = part(&scanner)
    return scanner.rest.isEmpty ? value : nil
  }

  mutating func date() -> LocalDate? {
    guard let year = number(digits: 4, upTo: 9999), accept("-"), let month = number(upTo: 12), accept("-"),
      let day = number(upTo: 31)
    else { return nil }
    return LocalDate(year: year, month: month, day: day)
  }

  mutating func timestamp() -> Timestamp? {
    guard let date = date(), accept("T") || accept("t") || accept(" "), let minutes = hoursAndMinutes(),
      accept(":"), let seconds = number(upTo: 60), let fraction = fraction(), let offset = offsetMinutes()
    else { return nil }
    // A leap second counts as the second before it, so that it stays on its day.
    return Timestamp(milliseconds: fraction)
      .adding(days: date.ordinal, minutes: minutes - offset, seconds: min(seconds, 59))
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

  private mutating func number(digits: Int = 2, upTo limit: Int) -> Int? {
    var value = 0
    for _ in 0..<digits {
      guard let digit = digit() else { return nil }
      value = value * 10 + digit
    }
    return value <= limit ? value : nil
  }

  private mutating func digit() -> Int? {
    guard let byte = rest.first, (48...57).contains(byte) else { return nil }
    rest.removeFirst()
    return Int(byte - 48)
  }

  private mutating func accept(_ expected: Unicode.Scalar) -> Bool {
    rest.first == UInt8(ascii: expected) && rest.popFirst() != nil
  }
}

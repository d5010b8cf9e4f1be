/// Formats the parts of an RFC 3339 time.
struct TimePrinter {
  private let text: UnsafeMutableBufferPointer<UInt8>
  private var count = 0

  static func print(_ parts: (inout TimePrinter) -> Void) -> String {
    var text = ""
    print(parts) { text = String(decoding: $0, as: UTF8.self) }
    return text
  }

  /// Lends `body` the text.
  static func print(_ parts: (inout TimePrinter) -> Void, to body: (Bytes) -> Void) {
    withUnsafeTemporaryAllocation(of: UInt8.self, capacity: 64) { text in
      var printer = TimePrinter(text: text)
      parts(&printer)
      body(Bytes(start: text.baseAddress, count: printer.count))
    }
  }

  /// - Parameter padded: Whether to write three decimals even if they are all zero.
  mutating func put(_ time: Timestamp, padded: Bool) {
    let day = time.milliseconds.flooredDivision(by: Timestamp.millisecondsPerDay)
    let rest = time.milliseconds &- day &* Timestamp.millisecondsPerDay
    put(LocalDate(ordinal: day))
    put("T", rest / 3_600_000)
    put(":", rest / 60_000 % 60)
    put(":", rest / 1000 % 60)
    if padded || rest % 1000 != 0 { put(".", rest % 1000, digits: 3) }
    put("Z")
  }

  mutating func put(_ date: LocalDate) {
    let (year, month, day) = date.parts
    if year < 0 { put("-") }
    put(year, digits: year.magnitude > 9999 ? String(year.magnitude).utf8.count : 4)
    put("-", month)
    put("-", day)
  }

  mutating func put(_ separator: Unicode.Scalar, _ number: Int, digits: Int = 2) {
    put(separator)
    put(number, digits: digits)
  }

  mutating func put(_ letter: Unicode.Scalar) {
    text[count] = UInt8(ascii: letter)
    count += 1
  }

  private mutating func put(_ number: Int, digits: Int) {
    var rest = number.magnitude
    for place in (count..<count + digits).reversed() {
      text[place] = 48 + UInt8(rest % 10)
      rest /= 10
    }
    count += digits
  }
}

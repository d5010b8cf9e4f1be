import Tallybook

/// A reading of a wall clock, and the clock's offset from UTC if the file gives it.
struct WrittenTime: Equatable, Sendable {
  /// The local time, stored as if it were UTC.
  var clock: Timestamp
  var offsetMinutes: Int?

  var date: LocalDate { Zone.utc.date(at: clock) }
  var isMidnight: Bool { clock.milliseconds % Timestamp.millisecondsPerDay == 0 }
  var zone: Zone? { offsetMinutes.map(Zone.init(offsetMinutes:)) }

  /// The moment; without an offset, the one at which clocks in `zone` showed this.
  func moment(in zone: Zone = .utc) -> Timestamp {
    if let offsetMinutes { return clock.adding(minutes: -offsetMinutes) }
    let guess = clock.adding(seconds: -zone.offsetSeconds(at: clock))
    return clock.adding(seconds: -zone.offsetSeconds(at: guess))
  }

  func adding(minutes: Int) -> WrittenTime {
    WrittenTime(clock: clock.adding(minutes: minutes), offsetMinutes: offsetMinutes)
  }
}

extension WrittenTime {
  /// A date and time that needs no guess about the order of day and month.
  init(field: String?, _ name: String) throws {
    guard let field else { throw RowError("It has no \(name).") }
    guard let date = WrittenDate(field), date.hasClock, !date.isInDoubt,
      let time = date.time(.dayFirst) ?? date.time(.monthFirst)
    else { throw RowError("Its \(name), \(field.quoted), is not a date and time.") }
    self = time
  }
}

/// A date as people and programs write it, perhaps with a time of day, before the order of its parts is known.
struct WrittenDate {
  typealias Order = ImportOptions.DateOrder

  private var dayFirst: LocalDate?
  private var monthFirst: LocalDate?
  private var milliseconds: Int?
  private var offsetMinutes: Int?
  /// Whether it is a count since 1970, whose day depends on a zone.
  private(set) var isEpoch = false
  /// Whether it is written `12.04.2016`, which by custom has the day first.
  private(set) var isDotted = false

  init?(_ text: String) {
    let isRead = text.plain.withBytes { bytes in
      var scanner = DateScanner(bytes)
      if let count = scanner.count() { return read(count) }
      guard let day = scanner.day() else { return false }
      (dayFirst, monthFirst, isDotted) = day
      milliseconds = scanner.clock()
      offsetMinutes = scanner.offset()
      return scanner.isAtEnd
    }
    guard isRead, dayFirst != nil || monthFirst != nil else { return nil }
  }

  var hasClock: Bool { milliseconds != nil }
  var isInDoubt: Bool { provenOrder == nil && dayFirst != monthFirst }

  /// The order that this date proves its file to have, as `13/04/2016` does.
  var provenOrder: Order? { monthFirst == nil ? .dayFirst : dayFirst == nil ? .monthFirst : nil }

  func time(_ order: Order) -> WrittenTime? {
    guard let date = order == .dayFirst ? dayFirst : monthFirst else { return nil }
    let clock = Timestamp(milliseconds: milliseconds ?? 0).adding(days: date.ordinal)
    return Timestamp.supported.contains(clock) ? WrittenTime(clock: clock, offsetMinutes: offsetMinutes) : nil
  }

  /// Distinguishes a spreadsheet's serial days from Unix seconds and milliseconds by magnitude.
  private mutating func read(_ count: Double) -> Bool {
    let since1970: Double
    switch count {
    case 25_569..<73_051: since1970 = ((count - 25_569) * 86_400).rounded() * 1000
    case 1e8..<4e9: since1970 = count * 1000
    case 1e11..<4e12: since1970 = count
    default: return false
    }
    isEpoch = count >= 1e8
    let (days, rest) = Int(since1970.rounded()).quotientAndRemainder(dividingBy: Timestamp.millisecondsPerDay)
    dayFirst = LocalDate(ordinal: days)
    monthFirst = dayFirst
    milliseconds = isEpoch || rest > 0 ? rest : nil
    offsetMinutes = isEpoch ? 0 : nil
    return true
  }
}

/// A day of the Gregorian calendar, in no particular time zone, spelled `2026-03-02`.
public struct LocalDate: Hashable, Sendable {
  /// Days since 1 January 1970.
  package let ordinal: Int

  package init(ordinal: Int) { self.ordinal = ordinal }

  /// The date, or nil if there is no such day in the years 1 to 9999.
  public init?(year: Int, month: Int, day: Int) {
    guard (1...9999).contains(year), (1...12).contains(month), (1...31).contains(day) else { return nil }
    // In years that begin in March, the leap day is the last one, and months repeat every 153 days.
    let years = month > 2 ? year : year - 1
    let dayOfYear = (153 * ((month + 9) % 12) + 2) / 5 + day - 1
    ordinal = years * 365 + years / 4 - years / 100 + years / 400 + dayOfYear - Self.epochFromMarch
    guard day <= 28 || parts.day == day else { return nil }
  }

  /// The year.
  public var year: Int { parts.year }
  /// The month, from 1 to 12.
  public var month: Int { parts.month }
  /// The day of the month, from 1.
  public var day: Int { parts.day }

  /// 0 for Monday to 6 for Sunday.
  package var weekday: Int { ordinal + 3 - (ordinal + 3).flooredDivision(by: 7) * 7 }

  /// The Monday of this date's ISO week.
  package var monday: LocalDate { advanced(by: -weekday) }

  /// The days that input may name: those of the years 1 to 9999.
  package static let supported = LocalDate(ordinal: -719_162)...LocalDate(ordinal: 2_932_896)

  /// Days from 1 March of the year 0 to 1 January 1970.
  private static let epochFromMarch = 719_468

  var parts: (year: Int, month: Int, day: Int) {
    let era = (ordinal &+ Self.epochFromMarch).flooredDivision(by: 146_097)
    let dayOfEra = ordinal &+ Self.epochFromMarch &- era &* 146_097
    let yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36524 - dayOfEra / 146_096) / 365
    let dayOfYear = dayOfEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100)
    let fromMarch = (5 * dayOfYear + 2) / 153
    let month = (fromMarch + 2) % 12 + 1
    return (era * 400 + yearOfEra + (month <= 2 ? 1 : 0), month, dayOfYear - (153 * fromMarch + 2) / 5 + 1)
  }
}

extension LocalDate: Strideable {
  /// The date so many days later.
  public func advanced(by days: Int) -> LocalDate { LocalDate(ordinal: ordinal + days) }

  /// The days from this date to another.
  public func distance(to other: LocalDate) -> Int { other.ordinal - ordinal }
}

extension LocalDate: LosslessStringConvertible, Codable, CodedAsDescription {
  /// Reads `YYYY-MM-DD`.
  public init?(_ text: String) {
    guard let date = text.withBytes({ TimeScanner.read($0) { $0.date() } }) else { return nil }
    self = date
  }

  /// The date as `YYYY-MM-DD`.
  public var description: String { TimePrinter.print { $0.put(self) } }
}

extension Int {
  /// The quotient rounded down, also below zero. The divisor is positive.
  package func flooredDivision(by divisor: Int) -> Int { self / divisor - (self % divisor < 0 ? 1 : 0) }

  /// The number with leading zeros up to `width` digits.
  package func padded(to width: Int) -> String {
    let digits = String(self)
    return String(repeating: "0", count: Swift.max(0, width - digits.utf8.count)) + digits
  }
}

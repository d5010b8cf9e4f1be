import Tallybook

/// A table's date column. All dates are scanned first, since a single `13/04` settles the order of day and
/// month.
struct DateColumn {
  private typealias Order = ImportOptions.DateOrder
  private typealias Example = (line: Int, text: String)

  let index: Int
  private let options: ImportOptions
  private var proofs: [Order: Example] = [:]
  private var doubtful: Example?
  private var zoneless: Example?
  private var order = Order.dayFirst

  init(index: Int, options: ImportOptions) {
    self.index = index
    self.options = options
  }

  mutating func observe(_ date: WrittenDate, _ cell: String, line: Int) {
    if let proven = date.provenOrder, proofs[proven] == nil { proofs[proven] = (line, cell) }
    if date.isInDoubt, !date.isDotted, doubtful == nil { doubtful = (line, cell) }
    if date.isEpoch, date.time(order)?.isMidnight == false, zoneless == nil { zoneless = (line, cell) }
  }

  mutating func settle(needsDay: Bool) throws {
    let flag = "Say which with --dates day-first or --dates month-first."
    if let given = options.dates {
      order = given
    } else if let day = proofs[.dayFirst], let month = proofs[.monthFirst] {
      throw Refusal.invalid(
        "ambiguous_dates",
        "\(day.text.quoted) on line \(day.line) has the day first, but \(month.text.quoted) on line "
          + "\(month.line) has the month first. \(flag)")
    } else if let proven = proofs.keys.first {
      order = proven
    } else if let doubtful {
      throw Refusal.invalid(
        "ambiguous_dates",
        "The dates, such as \(doubtful.text.quoted) on line \(doubtful.line), could be day-first or "
          + "month-first. \(flag)")
    }
    if needsDay, options.zone == nil, let zoneless {
      throw Refusal.invalid(
        "ambiguous_zone",
        "\(zoneless.text.quoted) on line \(zoneless.line) is a moment, whose day depends on the time zone. "
          + "Give that with --zone, as in --zone Europe/Madrid.")
    }
  }

  func time(_ cell: String) throws -> WrittenTime {
    guard let date = WrittenDate(cell) else {
      throw RowError(cell.trimmed.isEmpty ? "It has no date." : "\(cell.quoted) is not a date.")
    }
    guard let time = date.time(order) else {
      throw RowError("\(cell.quoted) is not a \(order.rawValue) date.")
    }
    return time
  }

  /// The day as it is written. Only a time in UTC is moved to the zone that the options give.
  func day(_ cell: String) throws -> LocalDate {
    let time = try time(cell)
    guard time.offsetMinutes == 0, let zone = options.zone else { return time.date }
    return zone.date(at: time.moment())
  }
}

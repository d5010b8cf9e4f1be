import Tallybook

/// Handles days with several rows, which may be corrections, parts of a day, or rows of different people.
struct RepeatedDays {
  private struct Day: Hashable {
    let user: UserID?
    let date: LocalDate
  }

  private let rule: ImportOptions.SameDay?
  /// Whether identical rows count only once in a day's sum, as with a repeated night of sleep.
  private let dropsCopies: Bool
  private let advice: String?
  private var latest: [Day: (line: Int, cells: Int)] = [:]
  private var sums: [Day: (totals: [HealthMetric: Amount], rows: Set<Int>)] = [:]

  init(layout: TableLayout, options: ImportOptions, advice: String?) {
    rule = layout.hasPartsOfDays ? .sum : options.sameDay
    (dropsCopies, self.advice) = (layout.hasPartsOfDays, advice)
  }

  /// Takes each row in a first pass, and refuses two that differ unless a rule says what they mean.
  mutating func observe(_ row: FileRow, cells: [String]) throws {
    guard case .day(let user, let date, _, _) = row.content,
      let earlier = latest.updateValue((row.line, cells.hashValue), forKey: Day(user: user, date: date)),
      earlier.cells != cells.hashValue, rule == nil
    else { return }
    throw Refusal.invalid(
      "repeated_day",
      "Lines \(earlier.line) and \(row.line) are of the same day, and differ. "
        + (advice.map { $0 + " Otherwise add" } ?? "Add")
        + " them up with --same-day sum, or keep the later one with --same-day last.")
  }

  /// The row as it counts in the second pass: a day's last row stands for all of them.
  mutating func resolve(_ row: FileRow, cells: [String]) -> FileRow {
    guard let rule, case .day(let user, let date, var totals, let series) = row.content else { return row }
    let day = Day(user: user, date: date)
    var sum = sums.removeValue(forKey: day) ?? ([:], [])
    if rule == .sum {
      if sum.rows.insert(cells.hashValue).inserted || !dropsCopies {
        sum.totals.merge(totals) { min($0 + $1, 1_000_000_000_000) }
      }
      totals = sum.totals
    }
    if latest[day]?.line == row.line {
      return FileRow(line: row.line, content: .day(user, date, totals, series: series))
    }
    sums[day] = sum
    let reason = rule == .sum ? "It is counted in the last row of its day." : "A later row of its day counts."
    return FileRow(line: row.line, content: .skipped(reason))
  }
}

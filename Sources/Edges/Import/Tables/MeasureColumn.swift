import Tallybook

/// A column of amounts. All cells are scanned first, to determine the decimal mark and the unit.
struct MeasureColumn {
  typealias Mark = ImportOptions.DecimalMark

  let index: Int
  let metric: HealthMetric
  private let heading: String
  private let options: ImportOptions
  private let prescribedUnit: String?
  private let needsUnit: Bool
  /// The unit that the file names.
  var unit: String?
  private var provenMarks: Set<Mark> = []
  private var doubtful: (line: Int, text: String)?
  /// The decimal marks that would turn an ambiguous number into a fraction of a step, or an impossible daily
  /// total.
  private var absurdMarks: Set<Mark> = []
  private var largest: [Mark: Double] = [:]
  private var mark = Mark.point

  /// Nil for a role that is no metric.
  init?(_ role: ColumnRole, index: Int, heading: String, unit: String?, options: ImportOptions) {
    guard let metric = role.metric else { return nil }
    (self.index, self.metric, self.heading, self.unit, self.options) = (index, metric, heading, unit, options)
    // Fitbit's data sets have kilometres under this heading. An account's own export has its owner's unit.
    prescribedUnit = heading.folded == "totaldistance" ? "km" : role.unit
    needsUnit = role.needsUnit
  }

  /// The decimal mark of the columns that show one, if they all agree.
  static func sharedMark(of columns: some Sequence<MeasureColumn>) -> Mark? {
    let marks = Set(columns.flatMap { $0.provenMarks.union([$0.evidentMark].compactMap(\.self)) })
    return marks.count == 1 ? marks.first : nil
  }

  /// The factor that converts the column's unit to the metric's own unit, if known.
  var factor: Double? { statedUnit.flatMap(metric.factor) }

  private var statedUnit: String? { options.units[metric] ?? unit ?? prescribedUnit }

  mutating func observe(_ cell: String, line: Int) {
    guard let number = WrittenNumber(cell), number.suffix.isEmpty || metric.factor(of: number.suffix) != nil
    else { return }
    if let proven = number.provenMark { provenMarks.insert(proven) }
    for mark in Mark.allCases where number.suffix.isEmpty {
      largest[mark] = max(largest[mark] ?? 0, number.value(mark) ?? 0)
    }
    guard let doubt = number.doubt else { return }
    doubtful = doubtful ?? (line, cell)
    let factor = metric.factor(of: number.suffix) ?? self.factor ?? 1
    if doubt.thousands * factor > Double(metric.mostInADay) {
      absurdMarks.insert(doubt.markIfDecimal == .point ? .comma : .point)
    } else if metric == .steps, doubt.decimal != doubt.decimal.rounded() {
      absurdMarks.insert(doubt.markIfDecimal)
    }
  }

  /// The mark that this column's numbers show, or else the only one under which they make sense.
  private var evidentMark: Mark? {
    if !provenMarks.isEmpty { return provenMarks.count == 1 ? provenMarks.first : nil }
    return absurdMarks.count == 1 ? Mark.allCases.first { !absurdMarks.contains($0) } : nil
  }

  /// `tableMark` is the decimal mark on which the other columns agree.
  mutating func settle(tableMark: Mark?) throws {
    if let settled = options.decimal ?? evidentMark ?? (provenMarks.isEmpty ? tableMark : nil) {
      mark = settled
    } else if let doubtful {
      throw Refusal.invalid(
        "ambiguous_numbers",
        "\(doubtful.text.quoted) on line \(doubtful.line), in \(heading.quoted), could have decimals or "
          + "thousands. Say which mark comes before the decimals: --decimal point or --decimal comma.")
    }
    let flags = metric.usualUnits.map { "--unit \(metric.rawValue)=\($0)" }.joined(separator: " or ")
    if let statedUnit, metric.factor(of: statedUnit) == nil, !isClockUnit {
      throw Refusal.invalid(
        "unknown_unit",
        "The unit of \(heading.quoted), \(statedUnit.quoted), is unknown. Give it with \(flags).")
    }
    if statedUnit == nil, let largest = largest[mark], largest > 0,
      needsUnit || largest <= metric.tooSmallForItsUnit
    {
      let hint = needsUnit ? "" : ", and its numbers are small for \(metric.usualUnits[0])"
      throw Refusal.invalid(
        "ambiguous_unit",
        "\(heading.quoted) names no unit\(hint). Say which it is with \(flags).")
    }
  }

  /// Nil for a cell that says that there is no value.
  func amount(_ cell: String) throws -> Amount? {
    try value(cell).map { try Amount(measured: $0, metric.rawValue) }
  }

  /// A cell's number in the metric's own unit, however absurd it is.
  func value(_ cell: String) throws -> Double? {
    let text = cell.plain
    guard !Self.isAbsent(text) else { return nil }
    if metric.isDuration, let minutes = clockMinutes(text) { return minutes }
    guard let number = WrittenNumber(text),
      let value = number.value(options.decimal ?? number.provenMark ?? mark),
      number.suffix.isEmpty ? !isClockUnit : metric.factor(of: number.suffix) != nil
    else { throw RowError("\(cell.quoted), in \(heading.quoted), is not an amount of \(metric.rawValue).") }
    return try metric.converted(
      value, from: number.suffix.isEmpty ? statedUnit ?? metric.usualUnits[0] : number.suffix)
  }

  static func isAbsent(_ text: String) -> Bool { absent.contains(text.lowercasedASCII) }

  private static let absent: Set = ["", "-", "--", "–", "—", "n/a", "na", "nan", "null", "none"]

  private var isClockUnit: Bool {
    metric.isDuration && ["hmm", "hhmm", "hmmss", "hhmmss"].contains(statedUnit?.folded)
  }

  /// `7h 30m` and `0:45:10`. `7:30` could be minutes and seconds, unless it is sleep or the unit says otherwise.
  private func clockMinutes(_ text: String) -> Double? {
    guard text.utf8.contains(where: ":hH".utf8.contains) else { return nil }
    if let match = text.lowercased().wholeMatch(of: /(\d{1,2}) ?h[a-z]* ?(\d{1,2}) ?(?:m[a-z]*)?/) {
      return Double(match.1).flatMap { hours in Double(match.2).map { hours * 60 + $0 } }
    }
    let parts = text.split(separator: ":", omittingEmptySubsequences: false).map {
      UInt8($0).map(Double.init)
    }
    let startsWithHours = metric == .sleep || isClockUnit || factor == 60
    guard parts.count == 3 || parts.count == 2 && startsWithHours, let hours = parts[0],
      let minutes = parts[1],
      let seconds = parts.count == 3 ? parts[2] : 0, minutes < 60, seconds < 60
    else { return nil }
    return hours * 60 + minutes + seconds / 60
  }
}

extension HealthMetric {
  /// A column whose largest number is no more than this is more likely in hours or litres.
  fileprivate var tooSmallForItsUnit: Double {
    switch self {
    case .sleep: 16
    case .water: 12
    default: 0
    }
  }
}

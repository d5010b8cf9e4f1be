import Tallybook

/// Reads a table of days or hours. Extra passes resolve all ambiguities before the first row is returned.
final class TableReader: RowReader {
  private let header: TableHeader
  private let options: ImportOptions
  private var owner: TableOwner
  private var dates: DateColumn
  private var measures: [MeasureColumn] = []
  private var repeats: RepeatedDays
  private var unitsLine: Int?
  private var body: CSVReader

  var layout: TableLayout { header.layout }

  init(_ file: InputFile, lines: Range<Int> = 1..<Int.max, layouts: [TableLayout], options: ImportOptions)
    throws
  {
    let header = try TableHeader(in: file, lines: lines, layouts: layouts, options: options)
    let userColumn = try header.column(header.layout.user)?.index
    self.header = header
    self.options = options
    owner = TableOwner(header: header.cells, userColumn: userColumn, options: options)
    dates = DateColumn(index: try header.column(header.layout.date)?.index ?? 0, options: options)
    repeats = RepeatedDays(layout: header.layout, options: options, advice: owner.advice)
    body = try header.body(of: file)
    try header.refuseWorkouts(in: file, options: options)
    guard userColumn != nil || options.user != nil else {
      throw Refusal.invalid(
        "missing_user",
        "The file has no column \(header.layout.user.headings[0].quoted). Say whose data it is with --user, "
          + "or name the column with --column user=HEADING.")
    }
    measures = try layout.measures.compactMap { role in
      try header.column(role).flatMap { index, unit in
        MeasureColumn(role, index: index, heading: header.cells[index].trimmed, unit: unit, options: options)
      }
    }
    try survey(file)
    body = try header.body(of: file)
    while !layout.isHourly, let (row, cells) = try nextRow() { try repeats.observe(row, cells: cells) }
    body = try header.body(of: file)
    noteUnusedColumns(file, userColumn: userColumn)
  }

  func next() throws -> [FileRow]? {
    var rows: [FileRow] = []
    while rows.count < 1000, let (row, cells) = try nextRow() {
      rows.append(repeats.resolve(row, cells: cells))
    }
    return rows.isEmpty ? nil : rows
  }

  private func nextRow() throws -> (FileRow, cells: [String])? {
    guard let record = try body.nextRow(below: header) else { return nil }
    if record.line.number == unitsLine { return try nextRow() }
    return (try FileRow(line: record.line.number) { try content(of: record.cells) }, record.cells)
  }

  private func survey(_ file: InputFile) throws {
    var isFirst = true
    while let record = try body.nextRow(below: header) {
      defer { isFirst = false }
      guard header.fits(record.cells) else { continue }
      let (cells, line) = (record.cells, record.line.number)
      guard let date = WrittenDate(cells[dates.index]) else {
        if isFirst { takeUnits(from: record) }
        continue
      }
      dates.observe(date, cells[dates.index], line: line)
      for column in measures.indices { measures[column].observe(cells[measures[column].index], line: line) }
      owner.observe(cells)
    }
    try dates.settle(needsDay: !layout.isHourly)
    let mark = MeasureColumn.sharedMark(of: measures)
    for column in measures.indices { try measures[column].settle(tableMark: mark) }
    try owner.settle(file: file)
  }

  private func takeUnits(from record: CSVReader.Record) {
    let units = measures.map { record.cells[$0.index].plain.filter { !"()[]".contains($0) } }
    guard units.contains(where: { !$0.isEmpty }),
      !units.contains(where: { $0.utf8.contains(where: \.isDigit) })
    else { return }
    unitsLine = record.line.number
    for (column, unit) in units.enumerated() where !unit.folded.isEmpty && measures[column].metric != .steps {
      measures[column].unit = unit
    }
  }

  private func noteUnusedColumns(_ file: InputFile, userColumn: Int?) {
    let used = measures.map(\.index) + [dates.index, userColumn]
    let unused = header.cells.enumerated().filter { !used.contains($0) && !$1.trimmed.isEmpty }
    guard !layout.needsAll, !unused.isEmpty else { return }
    file.note(
      "Columns left out: \(unused.prefix(20).map(\.element.quoted).joined(separator: ", ")). "
        + "To read one, give --column METRIC=HEADING.")
  }

  private func content(of cells: [String]) throws -> FileRow.Content {
    if let skipped = try header.screen(cells, dateColumn: dates.index) { return skipped }
    let user = try owner.user(of: cells)
    guard user == nil || options.user == nil || user == options.user else {
      return .skipped("It is another user's.")
    }
    let day = try dates.day(cells[dates.index])
    let totals = try totals(in: cells)
    guard let (metric, value) = totals.first else { return .skipped("It has no values.") }
    guard layout.isHourly else { return .day(user, day, totals, series: layout.name) }
    let start = try dates.time(cells[dates.index])
    return .sample(
      user,
      SampleRow(
        source: layout.name, metric: metric, start: start, end: start.adding(minutes: 60), value: value))
  }

  private func totals(in cells: [String]) throws -> [HealthMetric: Amount] {
    var totals: [HealthMetric: Amount] = [:]
    var lacking: Set<HealthMetric> = []
    for column in measures {
      if let amount = try column.amount(cells[column.index]) {
        totals[column.metric, default: 0] += amount
      } else {
        lacking.insert(column.metric)
      }
    }
    if let metric = lacking.first(where: totals.keys.contains) {
      throw RowError("It has only one of the columns that add up to \(metric.rawValue).")
    }
    // Fitbit's kilometres carry the noise of single precision: 1.879999995.
    if layout.needsAll { totals[.distance] = totals[.distance].map { Amount(($0 + 0.5).whole) } }
    return totals
  }
}

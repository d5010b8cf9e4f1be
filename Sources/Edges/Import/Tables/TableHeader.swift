import Tallybook

/// The line that names a table's columns, found below any title and under any separator.
struct TableHeader {
  let layout: TableLayout
  private let source: HeaderLine
  private let headings: [Heading]
  private let options: ImportOptions

  var line: Int { source.line }
  var cells: [String] { source.cells }

  /// Finds the first line at the top that has all the headings that some layout needs.
  init(in file: InputFile, lines: Range<Int> = 1..<Int.max, layouts: [TableLayout], options: ImportOptions)
    throws
  {
    let candidates = try HeaderLine.candidates(in: file, lines: lines)
    var best: (score: Int, header: TableHeader)?
    for candidate in candidates where candidate.cells.contains(where: { $0.contains(where: \.isLetter) }) {
      if let found = best?.header, found.missing.isEmpty, found.line < candidate.line { break }
      let headings = candidate.cells.map(Heading.init)
      for layout in layouts {
        let header = TableHeader(layout: layout, source: candidate, headings: headings, options: options)
        if case let score = header.score, score > best?.score ?? 0 { best = (score, header) }
      }
    }
    guard let header = best?.header else {
      let wanted = ([layouts[0].date] + layouts[0].measures).map { $0.headings[0] }.joined(separator: ", ")
      let first = candidates.first?.cells.joined(separator: ",") ?? ""
      throw Refusal.invalid(
        "wrong_format",
        "No line at the top names the columns (\(wanted)); the first is \(first.quoted). "
          + "If they have other headings, give each with --column, as in --column date=Tag.")
    }
    self = header
    if let role = missing.first {
      let what = role.metric != nil && !layout.needsAll ? "a metric such as \(role.name)" : role.headings[0]
      let without = role.metric != nil && layout.needsAll ? ", or do without: --column \(role.name)=none" : ""
      throw Refusal.invalid(
        "missing_column",
        "The header on line \(line) has no column for \(options.columns[role.name] ?? what). "
          + "Name it with --column \(role.name)=HEADING\(without).")
    }
  }

  private init(layout: TableLayout, source: HeaderLine, headings: [Heading], options: ImportOptions) {
    (self.layout, self.source, self.headings, self.options) = (layout, source, headings, options)
  }

  func columns(_ role: ColumnRole) -> [(index: Int, unit: String?)] {
    role.matches(in: headings, options: options)
  }

  /// The one column for a role, if there is one.
  func column(_ role: ColumnRole) throws -> (index: Int, unit: String?)? {
    let found = columns(role)
    guard found.count < 2 else { throw source.repetition(of: role.name, in: found.map(\.index)) }
    return found.first
  }

  /// A reader of the records below the header.
  func body(of file: InputFile) throws -> CSVReader { try source.body(of: file) }

  /// A row with more or fewer cells than the header may have its values under the wrong headings.
  func fits(_ row: [String]) -> Bool {
    let width = (cells.lastIndex { !$0.trimmed.isEmpty } ?? 0) + 1
    return row.count >= width && row.dropFirst(cells.count).allSatisfy(\.trimmed.isEmpty)
  }

  /// Skips a row of totals, and rejects a row that does not fit the header. Nil for an ordinary row.
  func screen(_ row: [String], dateColumn: Int) throws -> FileRow.Content? {
    if let first = row.first(where: { !$0.trimmed.isEmpty }), Self.summaries.contains(first.folded),
      !row.indices.contains(dateColumn) || WrittenDate(row[dateColumn]) == nil
    {
      return .skipped("It sums up other rows.")
    }
    guard fits(row) else { throw RowError("It has \(row.count) cells, and the header has \(cells.count).") }
    return nil
  }

  private static let summaries: Set = ["total", "totals", "grandtotal", "sum", "average", "mean"]

  private func has(_ role: ColumnRole) -> Bool { !columns(role).isEmpty }

  private var missing: [ColumnRole] {
    let needed = layout.roles.filter { role in
      options.columns[role.name].map { $0 != "none" } ?? (role.metric != nil && layout.needsAll)
    }
    let absent = ([layout.date] + needed).filter { !has($0) }
    // In Strava's list, the track file that a row names also has the amounts.
    let sources = layout.measures + layout.texts.filter { $0.name == "file" }
    return absent.isEmpty && !sources.contains(where: has) ? layout.measures : absent
  }

  private var score: Int {
    let found = layout.roles.count(where: has)
    return found > 0 && missing.isEmpty ? found + 100 : found
  }
}

extension CSVReader {
  /// Skips blank rows, and repeated headers where files were concatenated.
  func nextRow(below header: TableHeader) throws -> Record? {
    while let record = try next() {
      if !record.isBlank, record.cells != header.cells { return record }
    }
    return nil
  }
}

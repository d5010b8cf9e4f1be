import Tallybook

/// Reads `edges`: a pair of user ids on each line.
final class EdgeReader: RowReader {
  static let roles = [
    ColumnRole(
      "user", "source src from FromNodeId FromId SourceId user1 UserA user UserId node1 id1 person1 a u"),
    ColumnRole(
      "friend",
      "target dst dest destination to ToNodeId ToId TargetId user2 UserB friend FriendId other node2 id2 person2 b v"
    ),
  ]

  private let lines: LineReader
  private var headerLine = 0
  private var header: [String]?
  private var columns = (0, 1)
  private var width = 2

  init(_ file: InputFile, options: ImportOptions) throws {
    lines = try LineReader(file)
    let all = try LineReader(file).sample(1000)
    guard !all.isEmpty else { throw Refusal.emptyFile }
    let top = all.map { (line: $0.number, cells: Self.cells(of: $0)) }.filter { !$0.cells.isEmpty }
    try findHeader(among: top, options: options)
    let rows = top.filter { $0.line > headerLine }
    let widths = Dictionary(grouping: rows, by: \.cells.count).mapValues(\.count)
    width = max(
      columns.0 + 1, columns.1 + 1, widths.max { ($0.value, $1.key) < ($1.value, $0.key) }?.key ?? 2)
    let flaws =
      try rows.compactMap { line, cells in
        let row = try FileRow(line: line) { try pair(in: cells) }
        return if case .unreadable(let reason) = row.content { "Line \(line): \(reason)" } else { nil }
      } as [String]
    if flaws.count * 2 > rows.count {
      throw Refusal.invalid(
        "wrong_format",
        "Most lines are not pairs of user ids. \(flaws[0]) If the ids are in other columns, name them: "
          + "--column user=HEADING --column friend=HEADING.")
    }
    if headerLine > 0, header == nil {
      file.note("What stands above line \(headerLine + 1) was taken for a header.")
    }
  }

  func next() throws -> [FileRow]? {
    var rows: [FileRow] = []
    while rows.count < 1000, let line = try lines.next() {
      let cells = Self.cells(of: line)
      guard line.number > headerLine, !cells.isEmpty, cells != header else { continue }
      rows.append(try FileRow(line: line.number) { try pair(in: cells) })
    }
    return rows.isEmpty ? nil : rows
  }

  private func pair(in cells: [String]) throws -> FileRow.Content {
    guard cells.count == width else {
      throw RowError("It should have \(width) fields, and has \(cells.count).")
    }
    let ids = try [columns.0, columns.1].map { column in
      let cell = cells[column]
      guard cell.isDigits || !cell.utf8.contains(45) || WrittenDate(cell) == nil else {
        throw RowError("\(cell.quoted) is a date, not a user id.")
      }
      return try UserID(cell: cell)
    }
    return ids[0] == ids[1] ? .skipped("It joins a user to themselves.") : .friendship(ids[0], ids[1])
  }

  /// Recognizes a header by its column names, or by its position above ids that are all numbers.
  private func findHeader(among top: [(line: Int, cells: [String])], options: ImportOptions) throws {
    for (line, cells) in top.prefix(20) {
      let headings = cells.map(Heading.init)
      let found = Self.roles.compactMap { $0.matches(in: headings, options: options).first?.index }
      // `a b` is a header only if no user has those ids.
      guard found.count == 2, found[0] != found[1],
        !top.contains(where: { $0.cells != cells && $0.cells.contains(cells[found[0]]) && $0.line > line }),
        cells[found[0]].count > 1 || top.last?.cells[0].isDigits == true
      else { continue }
      (headerLine, header, columns) = (line, cells, (found[0], found[1]))
      return
    }
    guard options.columns.isEmpty else {
      throw Refusal.invalid("missing_column", "No line at the top has the headings that --column names.")
    }
    let isNumeric = { (cells: [String]) in cells.prefix(2).allSatisfy { WrittenNumber($0)?.suffix == "" } }
    let above = top.prefix { !isNumeric($0.cells) }
    let below = top.dropFirst(above.count)
    if let last = above.last, !below.isEmpty, above.count <= 20,
      below.count(where: { isNumeric($0.cells) }) * 10 >= below.count * 8,
      !last.cells.prefix(2).contains(where: \.isDigits) || last.cells.count != below.first?.cells.count
    {
      headerLine = last.line
    }
  }

  /// The fields of a line, without its comment. Where it has a comma, semicolon or tab, spaces don't divide.
  private static func cells(of line: Line) -> [String] {
    let commentStart = line.text.utf8.dropFirst().firstIndex(of: UInt8(ascii: "#")) ?? line.text.endIndex
    let text = String(line.text[..<commentStart]).plain
    guard !line.isFence, !line.isComment,
      !["%", "//", "sep="].contains(where: { text.utf8.starts(with: $0.utf8) })
    else { return [] }
    let separator = ";\t,|".utf8.first(where: text.utf8.contains) ?? 32
    var cells = CSVReader.cells(of: text, separator: separator).map(\.trimmed)
    if separator == 32 || separator == 9 { cells.removeAll(where: \.isEmpty) }
    if cells.isEmpty, !text.isEmpty { return [text] }
    while cells.last == "" { cells.removeLast() }
    return cells
  }
}

import Tallybook

/// Rows under named columns, to be printed as a table or as CSV.
struct Grid {
  let columns: [String]
  /// A cell is null where its row lacks the column.
  let rows: [[JSON]]

  /// One row for each object; nil if some element is no object.
  init?(_ elements: [JSON]) {
    guard elements.allSatisfy({ $0.members != nil }) else { return nil }
    var columns: [String] = []
    for members in elements.compactMap(\.members) {
      // A column that only some rows have is placed after the column that precedes it in those rows.
      var next = 0
      for member in members where member.name != "metrics" || member.value.members == nil {
        if !columns.contains(member.name) { columns.insert(member.name, at: next) }
        next = (columns.firstIndex(of: member.name) ?? 0) + 1
      }
    }
    self.init(columns: columns, rows: elements.map { element in columns.map { element[$0] ?? .null } })
  }

  init(columns: [String], rows: [[JSON]]) {
    self.columns = columns
    self.rows = rows
  }

  /// Aligned lines. On a terminal the widest columns are cut until it all fits, or else the rows are stacked.
  /// Numbers and ids are never cut.
  func table(width limit: Int? = Terminal.width, withHeader: Bool = true) -> [String] {
    let header = columns.map(\.printable)
    let cells = rows.map { $0.map(\.cell.printable) }
    let isNumeric = columns.indices.map { column in
      rows.allSatisfy { $0[column].isNumber || $0[column].isNull }
    }
    let mayBeCut = columns.indices.map { column in limit != nil && !rows.allSatisfy { $0[column].staysWhole }
    }
    var widths = columns.indices.map { column in
      cells.reduce(header[column].columns) { max($0, $1[column].columns) }
    }
    widths = zip(widths, mayBeCut).map { width, mayBeCut in mayBeCut ? min(width, limit ?? width) : width }
    while let limit, widths.reduce(0, +) + 2 * (widths.count - 1) > limit,
      let widest = widths.indices.filter({ mayBeCut[$0] && widths[$0] > 6 }).max(by: {
        widths[$0] < widths[$1]
      })
    {
      widths[widest] -= 1
    }
    if let limit, widths.reduce(0, +) + 2 * (widths.count - 1) > limit {
      return (withHeader ? [] : [""]) + stacked(under: header, width: limit)
    }
    func line(_ cells: [String]) -> String {
      cells.enumerated().map { column, cell in
        let text = cell.fitted(to: widths[column])
        let padding = String(repeating: " ", count: max(0, widths[column] - text.columns))
        return isNumeric[column] ? padding + text : column == cells.count - 1 ? text : text + padding
      }.joined(separator: "  ")
    }
    return (withHeader ? [Terminal.bold(line(header))] : []) + cells.map(line)
  }

  /// A paragraph for each row, with a line for each cell that holds something.
  private func stacked(under header: [String], width: Int) -> [String] {
    let indent = (header.map(\.count).max() ?? 0) + 3
    let paragraphs = rows.map { row in
      zip(header, row).filter { !$1.cell.isEmpty }.map { name, value in
        let line = name + ":" + String(repeating: " ", count: indent - name.count - 1) + value.cell.printable
        return value.staysWhole ? line : line.fitted(to: width)
      }
    }
    return Array(paragraphs.joined(separator: [""]))
  }

  /// Lines of RFC 4180.
  var csv: [String] { ([columns.map(JSON.string)] + rows).map { $0.map(\.csvCell).joined(separator: ",") } }
}

extension JSON {
  /// The value as plain text.
  var cell: String {
    switch self {
    case .null: ""
    case .string(let text): text
    case .array(let elements) where elements.allSatisfy { $0.members == nil }:
      elements.map(\.cell).joined(separator: ", ")
    default: description
    }
  }

  /// Whether the value must not be cut, because it may be typed into the next command: a number, id, time or
  /// token.
  var staysWhole: Bool {
    switch self {
    case .string(let text):
      text.utf8.count <= 256 && text.utf8.allSatisfy { $0 > 0x20 && $0 < 0x7f && !"/{[".utf8.contains($0) }
    case .array(let elements): elements.allSatisfy(\.staysWhole)
    case .object: false
    default: true
    }
  }

  fileprivate var isNumber: Bool { if case .number = self { true } else { false } }

  fileprivate var csvCell: String {
    guard !isNumber, string?.isID != true || string?.hasPrefix("-") == true else { return cell }
    // Line breaks and tabs are data in a quoted cell. Other controls would reach a terminal.
    var text = cell.unicodeScalars.map {
      "\n\r\t".unicodeScalars.contains($0) && Terminal.width == nil ? String($0) : String($0).printable
    }.joined()
    // A spreadsheet would run a cell that begins like a formula.
    if let first = text.unicodeScalars.first(where: { $0 != " " }), "=+-@\t\r".unicodeScalars.contains(first)
    {
      text = "'" + text
    }
    guard text.unicodeScalars.contains(where: ",;\"\n\r\t".unicodeScalars.contains) else { return text }
    return "\"" + text.unicodeScalars.map { $0 == "\"" ? "\"\"" : String($0) }.joined() + "\""
  }
}

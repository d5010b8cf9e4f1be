import Tallybook

/// A line that may name a table's columns, cut at one separator.
struct HeaderLine {
  let line: Int
  let separator: UInt8
  let cells: [String]
  /// The first line after this header's table.
  let end: Int

  /// Each line at the top of a table, split once for each separator that it contains.
  static func candidates(in file: InputFile, lines range: Range<Int> = 1..<Int.max) throws -> [HeaderLine] {
    let lines = try LineReader(file, lines: range).sample(50)
    guard !lines.isEmpty else { throw Refusal.emptyFile }
    return lines.filter { $0.text.utf8.count < 20_000 }.flatMap { line in
      ",;\t|".utf8.filter { line.text.utf8.contains($0) || $0 == 44 }.map { separator in
        HeaderLine(
          line: line.number, separator: separator,
          cells: CSVReader.cells(of: line.text, separator: separator),
          end: range.upperBound)
      }
    }
  }

  /// A reader of the records below it.
  func body(of file: InputFile) throws -> CSVReader {
    CSVReader(lines: try LineReader(file, lines: line + 1..<end), separator: separator)
  }

  /// The refusal for two columns that match one role. It gives column numbers, since the headings may be the same.
  func repetition(of role: String, in columns: [Int]) -> Refusal {
    let (one, other) = (columns[0] + 1, columns[1] + 1)
    return .invalid(
      "repeated_column",
      "Columns \(one) and \(other), \(cells[one - 1].quoted) and \(cells[other - 1].quoted), could both be the "
        + "\(role). Choose with --column \(role)=\(one) or --column \(role)=\(other).")
  }
}

import Tallybook

/// Reads the records of RFC 4180, with any separator, and with spaces allowed around a quoted cell.
struct CSVReader {
  struct Record {
    /// The line on which the record starts.
    var line: Line
    var cells: [String]

    /// Whether it holds nothing, or only a rule or a comment.
    var isBlank: Bool {
      line.isFence
        || line.isComment && cells.dropFirst().allSatisfy { WrittenNumber($0) == nil }
        || cells.allSatisfy { $0.trimmed.utf8.allSatisfy("-=:".utf8.contains) }
    }
  }

  let lines: LineReader
  let separator: UInt8

  func next() throws -> Record? {
    guard let first = try lines.next() else { return nil }
    var parser = Parser(separator: separator)
    var line = first
    while !parser.take(line.text) {
      parser.cell += line.end.utf8
      guard parser.cell.count <= LineReader.longestLine, let following = try lines.next() else {
        throw Refusal.invalid(
          "truncated", "The quote that opens on line \(first.number) never closes. Is the file cut short?")
      }
      line = following
    }
    return Record(line: first, cells: parser.cells)
  }

  /// The cells of one line by itself; none if a quote stays open.
  static func cells(of text: String, separator: UInt8) -> [String] {
    var parser = Parser(separator: separator)
    return parser.take(text) ? parser.cells : []
  }

  private struct Parser {
    private enum State { case plain, quoted, afterQuote }

    let separator: UInt8
    var cells: [String] = []
    var cell: [UInt8] = []
    private var state = State.plain
    /// The length of `cell` at its closing quote, if more text follows that quote.
    private var quotedLength: Int?

    init(separator: UInt8) { self.separator = separator }

    /// Takes a line, and tells whether that completes the record.
    mutating func take(_ text: String) -> Bool {
      for byte in text.utf8 {
        switch (state, byte) {
        case (.quoted, UInt8(ascii: "\"")): state = .afterQuote
        case (.quoted, _): cell.append(byte)
        case (_, separator): endCell()
        case (.afterQuote, UInt8(ascii: "\"")):
          cell.append(byte)
          state = .quoted
        case (.plain, UInt8(ascii: "\"")) where cell.count < 8 && cell.allSatisfy { $0 == 32 }:
          cell = []
          state = .quoted
        default:
          if state == .afterQuote { quotedLength = cell.count }
          cell.append(byte)
          state = .plain
        }
      }
      guard state != .quoted else { return false }
      endCell()
      return true
    }

    private mutating func endCell() {
      // In `"Hamlet" is by?`, the quotes belong to the text.
      if let length = quotedLength, cell[length...].contains(where: { $0 > 32 }) {
        cell.insert(UInt8(ascii: "\""), at: length)
        cell.insert(UInt8(ascii: "\""), at: 0)
      }
      quotedLength = nil
      cells.append(String(decoding: cell, as: UTF8.self))
      cell.removeAll(keepingCapacity: true)
      state = .plain
    }
  }
}

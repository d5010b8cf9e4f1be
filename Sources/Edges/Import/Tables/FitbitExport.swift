import Tallybook

/// Reads Fitbit's CSV: one table, or the export of an account, which has a titled section for each kind of data.
final class FitbitExport: RowReader {
  private static let kept = ["activities", "sleep"]
  private static let mostSections = 10_000

  private var readers: ArraySlice<any RowReader> = []

  init(_ file: InputFile, options: ImportOptions) throws {
    let titles = try Self.titles(in: file)
    guard titles.contains(where: { Self.kept.contains($0.name) }) else {
      readers = [try TableReader(file, layouts: TableLayout.fitbit, options: options)]
      return
    }
    let others = CollectedRows()
    for (title, end) in zip(titles, titles.dropFirst().map(\.line) + [.max]) {
      guard Self.kept.contains(title.name) else {
        let reason = "Only the sections Activities and Sleep are kept."
        try others.append(FileRow(line: title.line, content: .skipped(reason)))
        continue
      }
      guard readers.count < 500 else {
        throw Refusal.tooLarge(
          "file_too_large", "A file may have 500 sections of activities and sleep at most.")
      }
      do {
        readers.append(
          try TableReader(file, lines: title.line + 1..<end, layouts: TableLayout.fitbit, options: options))
      } catch let refusal as Refusal where refusal == .emptyFile {}
    }
    readers.append(others)
  }

  func next() throws -> [FileRow]? {
    while let reader = readers.first {
      if let rows = try reader.next() { return rows }
      readers.removeFirst()
    }
    return nil
  }

  /// A title is a line of a few words: one of Fitbit's own, or any other below a blank line.
  private static func titles(in file: InputFile) throws -> [(line: Int, name: String)] {
    let lines = try LineReader(file)
    var titles: [(line: Int, name: String)] = []
    var followsBlank = false
    while titles.count < mostSections, let line = try lines.next() {
      let isPadding = { (byte: UInt8) in ",;\t\" ".utf8.contains(byte) }
      let text = line.text.utf8.drop(while: isPadding).reversed().drop(while: isPadding)
      defer { followsBlank = text.isEmpty }
      guard text.last?.isLetter == true, text.allSatisfy({ $0.isLetter || $0.isDigit || $0 == 32 }) else {
        continue
      }
      let name = line.text.folded
      if followsBlank || (kept + ["body", "food"]).contains(where: name.hasPrefix) {
        titles.append((line.number, name))
      }
    }
    return titles
  }
}

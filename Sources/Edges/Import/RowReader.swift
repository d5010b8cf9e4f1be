import Tallybook

/// Reads the rows of one file. The initializer refuses an ambiguous file, so that none of it is imported.
protocol RowReader: AnyObject {
  /// The next few rows, which may be none, or nil at the end of the file.
  func next() throws -> [FileRow]?
}

/// The rows of a file that has to be read whole before any of it can be trusted.
final class CollectedRows: RowReader {
  private static let most = 2_000_000
  private static let mostUnusable = 100_000

  private(set) var rows: [FileRow] = []
  private var unusable = 0
  private var given = 0

  /// Refuses a file with too many unusable rows, before they exhaust memory.
  func append(_ row: FileRow) throws {
    rows.append(row)
    if !row.content.isKept { unusable += 1 }
    guard unusable <= Self.mostUnusable else {
      throw Refusal.invalid(
        "wrong_format", "By line \(row.line), over 100,000 records are of no use. Is this the right format?")
    }
    guard rows.count <= Self.most else {
      throw Refusal.tooLarge("file_too_large", "A file in this format may have 2,000,000 records at most.")
    }
  }

  /// The rows sorted by line or, if there are none, a single skipped row with `reason`.
  func sorted(orSkipped reason: String) -> CollectedRows {
    rows = rows.isEmpty ? [FileRow(line: 1, content: .skipped(reason))] : rows.sorted { $0.line < $1.line }
    return self
  }

  func next() -> [FileRow]? {
    let some = rows.dropFirst(given).prefix(1000)
    given += some.count
    return some.isEmpty ? nil : Array(some)
  }
}

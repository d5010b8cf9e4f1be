import Tallybook

/// The outcome of an import. Each row that was read counts as added, a duplicate or skipped.
public struct ImportReport: Sendable, Equatable {
  /// Rows that were skipped for one reason.
  public struct Skip: Sendable, Equatable {
    /// The reason, as a sentence for people.
    public let reason: String
    /// Whether the rows are unreadable or were refused, rather than of a kind that a book does not keep.
    public let isError: Bool
    /// How many rows.
    public fileprivate(set) var count = 0
    /// The lines of the first rows: up to 1,000 for an error, and otherwise up to 100.
    public fileprivate(set) var lines: [Int] = []
  }

  /// The rows that were new.
  public private(set) var added = 0
  /// The rows that the book has, or had before somebody changed or deleted them.
  public private(set) var duplicates = 0
  /// The rows that were left out, by reason.
  public private(set) var skips: [Skip] = []
  /// How many users were registered.
  public internal(set) var usersCreated = 0
  /// Notes on what the import assumed or ignored.
  public internal(set) var notes: [String] = []

  private static let mostReasons = 10_000
  private var places: [String: Int] = [:]

  package init() {}

  /// All rows.
  public var read: Int { added + duplicates + skipped }
  /// The rows that were left out.
  public var skipped: Int { skips.reduce(0) { $0 + $1.count } }
  /// Those of the skipped rows that are unreadable or were refused.
  public var errors: Int { skips.reduce(0) { $0 + ($1.isError ? $1.count : 0) } }

  mutating func count(_ rowOutcome: RowOutcome, line: Int) {
    switch rowOutcome {
    case .added: added += 1
    case .duplicate: duplicates += 1
    case .skipped(let reason): skip(line, reason, isError: false)
    case .failed(let reason): skip(line, reason, isError: true)
    }
  }

  private mutating func skip(_ line: Int, _ reason: String, isError: Bool) {
    let place = places[reason] ?? list(reason, isError: isError)
    skips[place].count += 1
    if skips[place].lines.count < (isError ? 1000 : 100) { skips[place].lines.append(line) }
  }

  /// The index in `skips` for a new reason. The number of reasons is capped, since a reason may quote its row.
  private mutating func list(_ reason: String, isError: Bool) -> Int {
    let overflow = isError ? "There are more faults than can be listed." : "There are further reasons."
    let listed = skips.count < Self.mostReasons ? reason : overflow
    if let place = places[listed] { return place }
    places[listed] = skips.count
    skips.append(Skip(reason: listed, isError: isError))
    return skips.count - 1
  }
}

/// The outcome of importing one row.
enum RowOutcome: Error, Equatable {
  case added
  case duplicate
  case skipped(String)
  case failed(String)
}

import Tallybook
import TallybookCSQLite

/// The log as the table `events`, up to one position.
///
/// Conditions only narrow what is read. SQLite checks each row against them again, so a loose bound is harmless.
final class EventsTable {
  enum Column: Int32 {
    case position, type, version, at, recordedAt, actor, data

    /// The column's collation. A condition can narrow the scan only if it uses the same collation.
    var collation: String { self == .at || self == .recordedAt ? "TIME" : "BINARY" }
  }

  enum Comparison {
    case equal, atLeast, atMost, like, glob
  }

  /// The scan plan for one use of the table in a statement.
  struct Plan {
    /// The conditions that narrow the scan. SQLite supplies their values later, in this order.
    var conditions: [(column: Column, comparison: Comparison)] = []
    var isDescending = false
    var needsData = false

    /// Adds a condition if it narrows the scan.
    mutating func add(_ column: Column, _ comparison: Comparison) -> Bool {
      switch (column, comparison) {
      case (.position, .equal), (.position, .atLeast), (.position, .atMost), (.actor, .equal): break
      case (.type, .equal), (.type, .like), (.type, .glob): break
      case (.at, _), (.recordedAt, _): guard comparison != .like, comparison != .glob else { return false }
      default: return false
      }
      conditions.append((column, comparison))
      return true
    }

    /// The estimated fraction of the log that the scan reads.
    var share: Double {
      conditions.reduce(1) { share, condition in
        switch condition {
        case (.position, .equal): 0
        case (.actor, _), (.at, .equal), (.recordedAt, .equal): share / 1000
        case (.type, _): share / 10
        default: share / 3
        }
      }
    }
  }

  static let name = "events"
  static let jsonType = "JSON TEXT"
  static let declaration = """
    CREATE TABLE events(position INTEGER, type TEXT, version INTEGER, at TEXT COLLATE TIME,
      recorded_at TEXT COLLATE TIME, actor TEXT, data \(jsonType))
    """

  unowned let connection: SQLConnection
  var lastPosition: Int
  var plans: [Plan] = []
  private let history: EventHistory

  init(_ history: EventHistory, through position: Int, in connection: SQLConnection) {
    (self.history, lastPosition, self.connection) = (history, position, connection)
  }

  /// Nil where no event can meet the conditions.
  func scan(_ plan: Plan, values: [SQLValue]) throws -> EventScan? {
    var (first, last, filter) = (1, lastPosition, EventFilter())
    for ((column, comparison), value) in zip(plan.conditions, values) {
      switch (column, value) {
      case (_, .null): return nil
      case (.position, .integer(let position)):
        if comparison != .atMost { first = max(first, position) }
        if comparison != .atLeast { last = min(last, position) }
      case (.actor, .text(let user)): filter.user = UserID(user)
      case (.type, .text(let pattern)):
        filter.types = try comparison == .equal ? [pattern] : types(matching: pattern, comparison)
        if filter.types.isEmpty { return nil }
      case (.at, _): try filter.at.narrow(comparison, to: value)
      case (.recordedAt, _): try filter.recordedAt.narrow(comparison, to: value)
      default: break
      }
    }
    return try history.scan(
      from: first, through: last, filter: filter, descending: plan.isDescending, needsData: plan.needsData)
  }

  private func types(matching pattern: String, _ comparison: Comparison) throws -> Set<String> {
    try history.loggedTypes().filter {
      (comparison == .like ? sqlite3_strlike(pattern, $0, 0) : sqlite3_strglob(pattern, $0)) == 0
    }
  }
}

extension TimeWindow {
  fileprivate mutating func narrow(_ comparison: EventsTable.Comparison, to value: SQLValue) throws {
    guard let time = value.text.flatMap({ PartialTime($0) })?.reading else {
      throw UsageError(
        "SQL: a time is compared with \(value.json), which is no time. Write it like '2026-03-02' or "
          + "'2026-03-02 20:05', in quotes.")
    }
    let next = time.adding(milliseconds: 1)
    if comparison != .atMost { since = max(since ?? time, time) }
    if comparison != .atLeast { until = min(until ?? next, next) }
  }
}

/// A cursor over the rows of `events`.
final class EventsCursor {
  let table: EventsTable
  @exclusivity(unchecked) private var scan: EventScan?
  /// Nil after the last row.
  @exclusivity(unchecked) private var batch: EventBatch?
  @exclusivity(unchecked) private var index = 0

  init(_ table: EventsTable) { self.table = table }

  var isAtEnd: Bool { batch == nil }
  var position: Int { batch?.events[index].position ?? 0 }

  func start(_ plan: EventsTable.Plan, values: [SQLValue]) throws {
    (batch, scan) = (nil, try table.scan(plan, values: values))
    try advance()
  }

  func advance() throws {
    index += 1
    while index >= batch?.events.count ?? 0 {
      (batch, index) = (try scan?.next(), 0)
      if isAtEnd { return }
    }
  }

  func value(of column: EventsTable.Column) throws -> SQLValue {
    guard let batch else { return .null }
    return switch column {
    case .position: .integer(position)
    case .type: .text(batch.events[index].type)
    case .version: .integer(batch.events[index].version)
    case .at: .text(batch.events[index].at.description)
    case .recordedAt: .text(batch.events[index].recordedAt.description)
    case .actor: batch.events[index].actor.map { .text($0.rawValue) } ?? .null
    case .data: .text(try batch.data(of: batch.events[index]))
    }
  }
}

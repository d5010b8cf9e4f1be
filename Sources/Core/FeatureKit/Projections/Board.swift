/// Users' points by day, by week and for all time, with the ledger that explains them.
public struct Board {
  /// Identifies one board and one period.
  package struct Scope: TableKey, CustomStringConvertible {
    package let name: String
    /// The first day and the number of days: 1 or 7, or 0 for all time.
    private let first: LocalDate
    private let length: Int

    package static func all(_ name: String = "") -> Scope { Scope(name, LocalDate(ordinal: 0), 0) }
    package static func day(_ day: LocalDate, _ name: String = "") -> Scope { Scope(name, day, 1) }
    package static func week(of day: LocalDate, _ name: String = "") -> Scope { Scope(name, day.monday, 7) }

    private init(_ name: String, _ first: LocalDate, _ length: Int) {
      self.name = name
      self.first = first
      self.length = length
    }

    package init(key reader: inout ByteReader) throws {
      let name = try String(key: &reader)
      let period = try Int(key: &reader)
      self.init(name, LocalDate(ordinal: period >> 3), period & 7)
    }

    package func write(key writer: inout ByteWriter) {
      name.write(key: &writer)
      (first.ordinal << 3 | length).write(key: &writer)
    }

    /// Nil for all time.
    package var days: ClosedRange<LocalDate>? { length == 0 ? nil : first...first.advanced(by: length - 1) }

    package var description: String { "\(name)(\(days.map { "\($0)" } ?? "all"))" }
  }

  /// The user and the board, the day on which the points count, and the position of the event.
  package typealias LedgerKey = Triple<Pair<UserID, String>, LocalDate, Int>

  /// The ledger's date for points that count only for all time. No input can name this date.
  package static let undated = LocalDate(ordinal: -1_000_000)

  package private(set) var ranks: Ranking<Scope>
  package private(set) var ledger: Counter<LedgerKey>
  /// The position of the last event that wrote to the ledger. A later event has no row yet, so it skips the lookup.
  private var lastPosition = 0

  /// Declares the tables of a board. A projection can have one board.
  public init(_ tables: inout Tables) { self.init(isOptIn: false, &tables) }

  package init(isOptIn: Bool, _ tables: inout Tables) {
    ranks = Ranking("board", isOptIn: isOptIn, &tables)
    ledger = tables.owned("board.ledger")
  }

  /// Adds points, which may be negative. Without a day they count for all time only.
  public mutating func add(_ points: Int, to user: UserID, on day: LocalDate?, _ stamp: Stamp) throws {
    try add(points, to: user, on: day, in: "", stamp)
  }

  /// Adds points on the board of one group, such as a team or a season. The group's name is spelled like an
  /// id. Each group is ranked separately, both from other groups and from the points without a group.
  public mutating func add(
    _ points: Int, to user: UserID, on day: LocalDate?, in name: String, _ stamp: Stamp
  ) throws {
    guard points != 0 else { return }
    try ranks.add(
      points, to: user, in: .all(name), day.map { .week(of: $0, name) }, day.map { .day($0, name) },
      at: stamp.position)
    let key = Triple(Pair(user, name), day ?? Self.undated, stamp.position)
    if lastPosition == stamp.position {
      try ledger.add(points, to: key)
    } else {
      try ledger.put(points, at: key)
    }
    lastPosition = stamp.position
  }

  /// Hides a user from the public ranking at the user's request, or lists the user again.
  package mutating func setHidden(_ isHidden: Bool, for user: UserID) throws {
    try ranks.setHidden(isHidden, for: user)
  }

  /// A user's all-time points in a group. If `group` is nil, the points that have no group.
  public func points(of user: UserID, in group: String? = nil) throws -> Int {
    try points(of: user, in: Scope.all(group ?? ""))
  }

  package func points(of user: UserID, in scope: Scope) throws -> Int {
    try ranks.standing(of: user, in: scope)?.score ?? 0
  }

  /// The ledger's rows that add up to a user's points.
  package func ledgerRange(of user: UserID, in scope: Scope) -> KeyRange<LedgerKey> {
    .under(Pair(user, scope.name), from: scope.days?.lowerBound, through: scope.days?.upperBound)
  }
}

/// A projection with a board that the queries `leaderboard`, `rank` and `score-history` can read. They call
/// the board `feature:NAME`, after the projection's name, and a group's board `feature:NAME:GROUP`.
public protocol BoardProjection: Projection {
  /// The points.
  var board: Board { get }

  /// Whether the caller may read the board of a group. The operator always may.
  func isReadable(group: String, in context: Context) throws -> Bool
}

extension BoardProjection {
  /// Every user may read the board of every group.
  public func isReadable(group: String, in context: Context) -> Bool { true }
}

extension Context {
  /// The board that `NAME` or `NAME:GROUP` stands for, and the group, which is empty if there is none.
  package func board(ofProjection name: String) throws -> (board: Board, group: String) {
    let boards = views.catalog.boards
    // A projection's name may hold a colon too.
    let matches = boards.filter { name == $0.name || name.hasPrefix($0.name + ":") }
    guard let type = matches.max(by: { $0.name.count < $1.name.count }) else {
      let hint = name.suggestion(among: boards.map { $0.name })
      throw Refusal.notFound("unknown_board", "No feature has a board named \(name.quoted).\(hint)")
    }
    let (projection, group) = (view(type), String(name.dropFirst(type.name.count + 1)))
    guard try group.isEmpty || projection.isReadable(group: group, in: self) || caller == .operator else {
      throw Refusal.forbidden("board_closed", "You may not read the board of \(group.quoted).")
    }
    return (projection.board, group)
  }
}

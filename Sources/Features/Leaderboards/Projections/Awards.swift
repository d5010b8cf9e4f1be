import TallybookFeatureKit

/// The custom boards, and the reason for every award on any board.
struct Awards: Projection {
  static let name = "awards"
  static let version = 1

  private(set) var board: Board
  private(set) var names: KeySet<String>
  /// By the user and the position of the award.
  private(set) var reasons: Table<Pair<UserID, Int>, String>
  private var totals: Counter<String>

  init(_ tables: inout Tables) {
    board = Board(&tables)
    names = tables.table("names")
    reasons = tables.owned("reasons")
    totals = tables.table("totals")
  }

  static func fold(_ on: Folds<Awards>) {
    on(PointsAwarded.self) { awards, event, stamp in
      try awards.reasons.put(event.reason, at: Pair(event.user, stamp.position))
      guard case .custom(let name) = event.board else { return }
      try awards.board.add(event.points, to: event.user, on: event.date, in: name, stamp)
      if try !awards.names.contains(name) {
        try awards.names.insert(name)
        try awards.totals.add(1, to: "boards")
      }
    }
  }

  var boardCount: Int {
    get throws { try totals.sum("boards") }
  }
}

extension Context {
  var awards: Awards { view() }
}

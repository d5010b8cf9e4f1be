import TallybookAccounts
import TallybookFeatureKit
import TallybookShows

extension BoardID {
  /// Whether staff award this board's points, and so may see how the points add up.
  var isRunByStaff: Bool {
    switch self {
    case .show, .custom: true
    case .health, .focus, .feature: false
    }
  }

  var show: ShowID? { if case .show(let show) = self { show } else { nil } }

  /// The board and the scope that hold the points of a period.
  func resolve(_ period: BoardPeriod, _ date: LocalDate?, in context: Context) throws -> (Board, Board.Scope)
  {
    func scope(_ name: String = "") throws -> Board.Scope {
      guard period != .all else { return .all(name) }
      let date = try date ?? context.fact { try $0.today(for: $0.caller.user) }
      return period == .day ? .day(date, name) : .week(of: date, name)
    }
    switch self {
    case .health, .focus: return try (context.board(named: description), scope())
    case .custom(let name): return (context.awards.board, try scope(name))
    case .feature(let name):
      let (board, group) = try context.board(ofProjection: name)
      return (board, try scope(group))
    case .show(let show):
      guard period == .all else {
        throw Refusal.invalid("bad_period", "Field 'period' must be 'all' for a show's board.")
      }
      try context.require(.shows)
      try context.agenda.existing(show)
      return (context.showBoards.board, .all(show.rawValue))
    }
  }
}

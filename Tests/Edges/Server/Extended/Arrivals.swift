import Tallybook

/// A feature's own board, for the control room's tests. Each user gets five points, in a group that only they may read.
struct Arrivals: BoardProjection {
  static let name = "arrivals"
  static let version = 1

  var board: Board

  init(_ tables: inout Tables) { board = Board(&tables) }

  static func fold(_ on: Folds<Arrivals>) {
    on(UserRegistered.self) { view, event, stamp in
      try view.board.add(5, to: event.user, on: nil, stamp)
      try view.board.add(5, to: event.user, on: nil, in: event.user.rawValue, stamp)
    }
  }

  func isReadable(group: String, in context: Context) -> Bool { context.caller.user?.rawValue == group }
}

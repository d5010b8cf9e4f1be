import TallybookFeatureKit

extension ShowPrize: TableValue {}

struct Draw: Row {
  let show: ShowID
  /// Nil once they are erased.
  var winner: UserID?
  let seed: String
  let entrants: Int
  let position: Int

  /// The lowest ticket wins. A ticket depends on no other entrant, so anyone can check theirs against the
  /// winner's with `b2sum`, whoever is erased later.
  static func ticket(of user: UserID, seed: String) -> String { "\(seed):\(user)".blake2b }
}

/// The prizes and their draws. A prize is on the list of the show that raffled it, or that it is kept for.
struct Prizes: Projection {
  static let name = "prizes"
  static let version = 1

  private(set) var shelf: Shelf<PrizeID, ShowPrize>
  private(set) var draws: Table<PrizeID, Draw>
  private var wins: KeySet<Pair<UserID, PrizeID>>

  init(_ tables: inout Tables) {
    shelf = Shelf(of: "prize", &tables)
    draws = tables.table("draws")
    wins = tables.owned("wins")
  }

  static func fold(_ on: Folds<Prizes>) {
    on(PrizeAdded.self) { prizes, event, stamp in
      try prizes.shelf.add(event.details, as: event.details.prize, stamp)
      try prizes.refile(event.details.prize)
    }
    on(PrizeUpdated.self) { prizes, event, _ in
      try prizes.shelf.update(event.details.prize) { $0 = event.details }
      try prizes.refile(event.details.prize)
    }
    on(PrizeRemoved.self) { prizes, event, _ in try prizes.shelf.remove(event.prize) }
    on(RaffleDrawn.self) { prizes, event, stamp in
      let draw = Draw(
        show: event.show, winner: event.winner, seed: event.seed, entrants: event.entrants,
        position: stamp.position)
      try prizes.draws.put(draw, at: event.prize)
      try prizes.wins.insert(Pair(event.winner, event.prize))
      try prizes.refile(event.prize)
    }
    on(RaffleVoided.self) { prizes, event, _ in
      if let winner = try prizes.draws.take(event.prize)?.winner {
        try prizes.wins.remove(Pair(winner, event.prize))
      }
      try prizes.refile(event.prize)
    }
  }

  mutating func erase(_ user: UserID) throws {
    for (key, _) in try wins.rows(in: .under(user)) { try draws.update(key.second) { $0.winner = nil } }
  }

  func draw(of prize: PrizeID) throws -> Draw {
    try shelf.existing(prize)
    guard let draw = try draws[prize] else {
      throw Refusal.notFound("not_drawn", "Prize '\(prize)' has not been raffled.")
    }
    return draw
  }

  private mutating func refile(_ prize: PrizeID) throws {
    let show = try draws[prize]?.show ?? shelf.existing(prize).show
    try shelf.move(prize, to: show.list)
  }
}

extension Context {
  var prizes: Prizes { view() }
}

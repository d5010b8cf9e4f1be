import TallybookFeatureKit

extension ShowPrize: TableValue {}

/// How a prize was won.
struct Draw: Row {
  let show: ShowID
  /// Nil once the winner is erased.
  var winner: UserID?
  /// Empty for a prize that went to a place on the board, since nothing was drawn.
  let seed: String
  let entrants: Int
  let position: Int
  let at: Timestamp

  var isRaffled: Bool { !seed.isEmpty }

  /// The lowest ticket wins. A ticket depends on no other entrant, so any entrant can compare their ticket
  /// with the winner's by using `b2sum`, even after other entrants are erased.
  static func ticket(of user: UserID, seed: String) -> String { "\(seed):\(user)".blake2b }
}

/// The prizes and their draws. A prize is on the list of the show that raffled it, or that it is reserved
/// for.
struct Prizes: Projection {
  static let name = "prizes"
  static let version = 2

  private(set) var entries: OrderedTable<PrizeID, ShowPrize>
  private(set) var draws: Table<PrizeID, Draw>
  private var wins: KeySet<Pair<UserID, PrizeID>>

  init(_ tables: inout Tables) {
    entries = OrderedTable(of: "prize", &tables)
    draws = tables.table("draws")
    wins = tables.owned("wins")
  }

  static func fold(_ on: Folds<Prizes>) {
    on(PrizeAdded.self) { prizes, event, stamp in
      try prizes.entries.add(event.details, as: event.details.prize, stamp)
      try prizes.refile(event.details.prize)
    }
    on(PrizeUpdated.self) { prizes, event, _ in
      try prizes.entries.update(event.details.prize) { $0 = event.details }
      try prizes.refile(event.details.prize)
    }
    on(PrizeRemoved.self) { prizes, event, _ in try prizes.entries.remove(event.prize) }
    on(RaffleDrawn.self) { prizes, event, stamp in
      let draw = Draw(
        show: event.show, winner: event.winner, seed: event.seed, entrants: event.entrants,
        position: stamp.position, at: stamp.at)
      try prizes.set(draw, of: event.prize)
    }
    on(PrizeAwarded.self) { prizes, event, stamp in
      let draw = Draw(
        show: event.show, winner: event.winner, seed: "", entrants: 0, position: stamp.position, at: stamp.at)
      try prizes.set(draw, of: event.prize)
    }
    on(RaffleVoided.self) { prizes, event, _ in try prizes.set(nil, of: event.prize) }
    on(PrizeRevoked.self) { prizes, event, _ in try prizes.set(nil, of: event.prize) }
  }

  mutating func erase(_ user: UserID) throws {
    try wins.forEach(in: .under(user)) { key, _ in try draws.update(key.second) { $0.winner = nil } }
  }

  func draw(of prize: PrizeID) throws -> Draw {
    try entries.existing(prize)
    guard let draw = try draws[prize], draw.isRaffled else {
      throw Refusal.notFound("not_drawn", "Prize '\(prize)' has not been raffled.")
    }
    return draw
  }

  func forPlaces(in show: ShowID) throws -> [(prize: ShowPrize, place: Int)] {
    try entries.all(in: show.rawValue).compactMap { prize in prize.place.map { (prize, $0) } }
  }

  private mutating func set(_ draw: Draw?, of prize: PrizeID) throws {
    if let winner = try draws[prize]?.winner { try wins.remove(Pair(winner, prize)) }
    try draws.put(draw, at: prize)
    if let winner = draw?.winner { try wins.insert(Pair(winner, prize)) }
    try refile(prize)
  }

  private mutating func refile(_ prize: PrizeID) throws {
    let show = try draws[prize]?.show ?? entries.existing(prize).show
    try entries.move(prize, to: show.list)
  }
}

extension Context {
  var prizes: Prizes { view() }

  /// The prizes that have been won at a show by users who still exist, in the order of winning.
  package func wonPrizes(of show: ShowID) throws -> [(prize: ShowPrize, winner: UserID, at: Timestamp)] {
    try prizes.entries.all(in: show.rawValue)
      .compactMap { prize in try prizes.draws[prize.prize].map { (prize: prize, draw: $0) } }
      .sorted { $0.draw.position < $1.draw.position }
      .compactMap { won in won.draw.winner.map { (won.prize, $0, won.draw.at) } }
  }

  /// The last place on the show's board that has a prize, or 0 if no place has one.
  package func lastPlaceWithPrize(in show: ShowID) throws -> Int {
    try prizes.forPlaces(in: show).map(\.place).max() ?? 0
  }
}

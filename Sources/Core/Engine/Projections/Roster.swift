import TallybookLog

/// The engine's own projection: which key is whose, and which command ids have been used.
struct Roster: Projection {
  static let name = "roster"
  /// It also stands for what all projections share, such as the tables of a `Board`: raising it refolds them all.
  static let version = 2

  /// The slot of each user's key; negative once they are erased. Slots count up in the order of the log.
  private var slots: Table<UserID, Int>
  private var totals: Counter<String>
  /// By id and sender: the position of the receipt, or the negated number of one without events.
  private var claims: Table<Pair<CommandID, String>, Int>

  init(_ tables: inout Tables) {
    slots = tables.table("slots")
    totals = tables.table("totals")
    claims = tables.table("claims")
  }

  /// It follows records rather than events, through `enrol` and `claim`.
  static func fold(_ on: Folds<Roster>) {}

  mutating func erase(_ user: UserID) throws {
    try slots.update(user) { $0 = -abs($0) }
    try totals.add(1, to: "erased")
  }

  func knows(_ user: UserID) throws -> Bool { try slots.contains(user) }

  /// Nil if the user is unknown or erased.
  func slot(of user: UserID) throws -> Int? { try slots[user].flatMap { $0 > 0 ? $0 : nil } }

  /// How many keys have been given out.
  var enrolled: Int {
    get throws { try totals.sum("enrolled") }
  }

  /// How many of them have been destroyed.
  var erased: Int {
    get throws { try totals.sum("erased") }
  }

  @discardableResult
  mutating func enrol(_ user: UserID) throws -> Int {
    try totals.add(1, to: "enrolled")
    let slot = try enrolled
    try slots.put(slot, at: user)
    return slot
  }

  func receipt(for id: CommandID, from sender: Sender) throws -> RecordAddress? {
    try claims[Self.key(id, sender)].map { $0 > 0 ? .event($0) : .receipt(-$0) }
  }

  func expectClaim(_ id: CommandID, from sender: Sender) { claims.expect(Self.key(id, sender)) }

  mutating func claim(_ id: CommandID, from sender: Sender, at address: RecordAddress) throws {
    switch address {
    case .event(let position): try claims.put(position, at: Self.key(id, sender))
    case .receipt(let number): try claims.put(-number, at: Self.key(id, sender))
    }
  }

  /// The id comes first, so that ids that count up land beside each other.
  private static func key(_ id: CommandID, _ sender: Sender) -> Pair<CommandID, String> {
    switch sender {
    case .operator: Pair(id, "")
    case .anonymous: Pair(id, "?")
    case .user(let user): Pair(id, user)
    }
  }
}

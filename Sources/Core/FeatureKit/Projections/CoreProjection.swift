/// The engine's own projection: each user's key slot, the command ids that have been used, and the event
/// index.
package struct CoreProjection: Projection {
  /// The name that version 1.0 shows in `status` and takes in `rebuild`.
  package static let name = "roster"
  /// Raising this version rebuilds every projection, so it also versions shared layouts such as a `Board`'s
  /// tables.
  package static let version = 4

  /// The slot of each user's key; negative once they are erased. Slots count up in the order of the log.
  private var slots: Table<UserID, Int>
  private var totals: Counter<String>
  /// The idempotency records, keyed by command id and sender. The value is the receipt's position, or the
  /// negated number of a receipt without events. The id comes first, so that increasing ids are stored
  /// together.
  package var claims: Table<Pair<CommandID, String>, Int>
  package let index: EventIndex

  package init(_ tables: inout Tables) {
    slots = tables.table("slots")
    totals = tables.table("totals")
    claims = tables.table("claims")
    index = EventIndex(&tables, slots: slots)
  }

  /// This projection has no folds. The engine updates it from the records, through `enrol`, `claim` and
  /// `index`.
  package static func fold(_ on: Folds<CoreProjection>) {}

  package mutating func erase(_ user: UserID) throws {
    try slots.update(user) { $0 = -abs($0) }
    try totals.add(1, to: "erased")
  }

  package func knows(_ user: UserID) throws -> Bool { try slots.contains(user) }

  /// Nil if the user is unknown or erased.
  package func slot(of user: UserID) throws -> Int? { try slots[user].flatMap { $0 > 0 ? $0 : nil } }

  /// How many user keys have been created.
  package var enrolled: Int {
    get throws { try totals.sum("enrolled") }
  }

  /// How many user keys have been destroyed.
  package var erased: Int {
    get throws { try totals.sum("erased") }
  }

  @discardableResult
  package mutating func enrol(_ user: UserID) throws -> Int {
    try totals.add(1, to: "enrolled")
    let slot = try enrolled
    try slots.put(slot, at: user)
    return slot
  }
}

extension CommandID: TableKey {
  /// The byte that marks a UUID in a key. No text in a key begins with this byte.
  private static var uuidKey: UInt8 { 0xff }

  package init(key reader: inout ByteReader) throws {
    self =
      try reader.next == Self.uuidKey
      ? Self(packed: Bytes(rebasing: reader.take(18).dropFirst())) : .text(String(key: &reader))
  }

  package func write(key writer: inout ByteWriter) {
    switch self {
    case .text(let text): text.write(key: &writer)
    case .uuid(let high, let low, let isUppercase):
      writer.append(Self.uuidKey)
      Self.pack(high, low, isUppercase, into: &writer)
    }
  }
}

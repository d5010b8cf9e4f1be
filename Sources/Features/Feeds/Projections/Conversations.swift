import TallybookFeatureKit

/// Direct messages, each stored once, and each user's state of each conversation.
struct Conversations: Projection {
  static let name = "conversations"
  static let version = 1

  struct StoredMessage: Row {
    let author: UserID
    let text: String
    let at: Timestamp
  }

  /// A conversation as one of its two users sees it.
  struct Side: Row {
    var messages = 0
    var unread = 0
    /// The position and the time of the last message.
    var position = 0
    var at: Timestamp
  }

  /// Keyed by the two users, the lower id first, and then by position.
  private(set) var letters: Table<Triple<UserID, UserID, Int>, StoredMessage>
  private(set) var sides: Table<Pair<UserID, UserID>, Side>
  /// Each user's conversation partners, keyed by the position of the last message.
  private(set) var recent: Table<Pair<UserID, Int>, UserID>
  private(set) var counts: Counter<UserID>

  init(_ tables: inout Tables) {
    letters = tables.table("messages")
    sides = tables.owned("sides")
    recent = tables.owned("recent")
    counts = tables.owned("counts")
  }

  static func fold(_ on: Folds<Conversations>) {
    on(MessageSent.self) { view, event, stamp in
      let key = Triple(min(event.from, event.to), max(event.from, event.to), stamp.position)
      try view.letters.put(StoredMessage(author: event.from, text: event.text, at: stamp.at), at: key)
      try view.advance(event.from, with: event.to, unread: 0, stamp)
      try view.advance(event.to, with: event.from, unread: 1, stamp)
    }
    on(ConversationCaughtUp.self) { view, event, _ in
      try view.sides.update(Pair(event.user, event.other)) { $0.unread = 0 }
    }
  }

  mutating func erase(_ user: UserID) throws {
    try sides.forEach(in: .under(user)) { key, side in
      let other = key.second
      try letters.removeAll(in: Self.between(user, other))
      try sides.remove(Pair(other, user))
      try recent.remove(Pair(other, side.position))
      try counts.add(-1, to: other)
    }
  }

  static func between(_ user: UserID, _ other: UserID) -> KeyRange<Triple<UserID, UserID, Int>> {
    .under(min(user, other), max(user, other))
  }

  private mutating func advance(_ user: UserID, with other: UserID, unread: Int, _ stamp: Stamp) throws {
    var side = try sides[Pair(user, other)] ?? Side(at: stamp.at)
    if side.messages == 0 {
      try counts.add(1, to: user)
    } else {
      try recent.remove(Pair(user, side.position))
    }
    side.messages += 1
    side.unread += unread
    (side.position, side.at) = (stamp.position, stamp.at)
    try sides.put(side, at: Pair(user, other))
    try recent.put(other, at: Pair(user, stamp.position))
  }
}

extension Context {
  var conversations: Conversations { view() }
}

import TallybookCore
import TallybookCoreTestSupport

extension Feature {
  /// For the engine's tests that need a user's own commands, with results and personal data.
  static let diaries = Feature(
    "diaries", requires: [.hostUsers], commands: [AddEntry.self, RemoveEntry.self, BarReader.self],
    queries: [DiaryQuery.self], events: [EntryAdded.self, EntryRemoved.self, ReaderBarred.self],
    projections: [Diaries.self])
}

/// Returns how many entries the caller's diary now has.
struct AddEntry: CodableCommand {
  static let name = "entry.add"
  static let access = Access.users
  let text: String
  var mood: Int?

  func decide(in context: DecisionContext) throws -> Int {
    let author = try context.user()
    try context.emit(EntryAdded(author: author, text: Personal(text)))
    return try context.view(Diaries.self).entries.rows(in: .under(author)).count
  }
}

/// Emits nothing if the caller has no entry with this text.
struct RemoveEntry: CodableCommand {
  static let name = "entry.remove"
  static let access = Access.users
  let text: String

  func decide(in context: DecisionContext) throws {
    for (key, value) in try context.view(Diaries.self).entries.rows(in: .under(context.user()))
    where value == text {
      try context.emit(EntryRemoved(author: key.first, position: key.second))
    }
  }
}

/// Takes away a user's right to read diaries.
struct BarReader: CodableCommand {
  static let name = "reader.bar"
  static let access = Access.operator
  let reader: UserID

  func decide(in context: DecisionContext) throws { try context.emit(ReaderBarred(reader: reader)) }
}

struct EntryAdded: CodableEvent {
  static let name = "entry.added"
  let author: UserID
  let text: Personal<String>
}

struct EntryRemoved: CodableEvent {
  static let name = "entry.removed"
  let author: UserID
  let position: Int
}

struct ReaderBarred: CodableEvent {
  static let name = "reader.barred"
  let reader: UserID
}

struct Diaries: Projection {
  static let name = "diaries"
  static let version = 1
  var entries: Table<Pair<UserID, Int>, String>
  var barred: KeySet<UserID>

  init(_ tables: inout Tables) { (entries, barred) = (tables.owned("entries"), tables.owned("barred")) }

  static func fold(_ on: Folds<Diaries>) {
    on(EntryAdded.self) { view, event, stamp in
      try view.entries.put(event.text.value, at: Pair(event.author, stamp.position))
    }
    on(EntryRemoved.self) { view, event, _ in
      try view.entries.put(nil, at: Pair(event.author, event.position))
    }
    on(ReaderBarred.self) { view, event, _ in try view.barred.insert(event.reader) }
  }
}

/// The texts of one author's entries, or else of everybody's.
struct DiaryQuery: CodableQuery {
  static let name = "diary"
  static let access = Access.users
  var author: UserID?

  func answer(in context: Context) throws -> [String] {
    let diaries = context.view(Diaries.self)
    if let reader = context.caller.user, try diaries.barred.contains(reader) {
      throw Refusal.forbidden("barred", "You may not read diaries.")
    }
    guard let author else { return try diaries.entries.rows(in: .all).map(\.value) }
    return try diaries.entries.rows(in: .under(context.existing(author))).map(\.value)
  }
}

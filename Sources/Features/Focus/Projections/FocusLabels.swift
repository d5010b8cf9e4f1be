import TallybookFeatureKit

/// Each user's projects and kinds of task.
struct FocusLabels: Projection {
  typealias Key = Triple<UserID, FocusLabelType, FocusLabelID>

  static let name = "task-labels"
  static let version = 1

  private(set) var names: Table<Key, String>
  private(set) var counts: Counter<Pair<UserID, FocusLabelType>>
  private var removed: KeySet<Key>

  init(_ tables: inout Tables) {
    names = tables.owned("names")
    counts = tables.owned("counts")
    removed = tables.owned("removed")
  }

  static func fold(_ on: Folds<FocusLabels>) {
    on.unlessErased(FocusLabelAdded.self) { view, event, _ in
      try view.names.put(event.name, at: Key(event.user, event.type, event.label))
      try view.counts.add(1, to: Pair(event.user, event.type))
    }
    on.unlessErased(FocusLabelRenamed.self) { view, event, _ in
      try view.names.put(event.name, at: Key(event.user, event.type, event.label))
    }
    on.unlessErased(FocusLabelRemoved.self) { view, event, _ in
      try view.names.remove(Key(event.user, event.type, event.label))
      try view.removed.insert(Key(event.user, event.type, event.label))
      try view.counts.add(-1, to: Pair(event.user, event.type))
    }
  }

  func isTaken(_ key: Key) throws -> Bool { try names.contains(key) || removed.contains(key) }

  func requireExisting(_ type: FocusLabelType, _ id: FocusLabelID, of user: UserID) throws {
    guard try names.contains(Key(user, type, id)) else {
      throw Refusal.notFound("unknown_\(type)", "You have no \(type) '\(id)'.")
    }
  }

  /// Nil if `id` is nil or the label has been removed.
  func name(of type: FocusLabelType, _ id: FocusLabelID?, of user: UserID) throws -> String? {
    try id.flatMap { try names[Key(user, type, $0)] }
  }
}

extension Context {
  var focusLabels: FocusLabels { view() }
}

import TallybookFeatureKit

/// Indexes the tasks of long lists by each column that a task stores, and by project and kind.
///
/// A short list is sorted when it is read, which saves most users' commands from writing these rows. A list
/// that has once been long stays indexed.
struct TaskIndex {
  /// A column's value, and then the task's rank. Empty values come last.
  typealias SortKey = Triple<Int, String, Int>
  /// The list, and the name of a column or of a filter.
  typealias Run = Pair<FocusShelf, String>
  typealias Key = Triple<UserID, Run, SortKey>

  /// A list with more tasks than this is long.
  static let short = 100
  /// The other columns come from pomodoros and labels, which this projection cannot read.
  static let columns: [FocusTaskColumn] = [.task, .title, .estimate, .priority, .due, .note, .completed]

  private(set) var rows: Table<Key, FocusTaskID>
  /// How many tasks pass each filter.
  private(set) var matches: Counter<Pair<UserID, Run>>
  private var lists: KeySet<Pair<UserID, FocusShelf>>

  init(_ tables: inout Tables) {
    rows = tables.owned("index")
    matches = tables.owned("index.matches")
    lists = tables.owned("index.lists")
  }

  func covers(_ list: FocusShelf, of user: UserID) throws -> Bool { try lists.contains(Pair(user, list)) }

  /// Marks a list as indexed. From now on, each of its tasks must be passed to `enter`.
  mutating func cover(_ list: FocusShelf, of user: UserID) throws { try lists.insert(Pair(user, list)) }

  /// Adds a task to the index. A `step` of -1 removes the task.
  mutating func enter(
    _ task: TaskEntry, as id: FocusTaskID, on list: FocusShelf, of user: UserID, by step: Int
  )
    throws
  {
    let value = step > 0 ? id : nil
    for column in Self.columns {
      guard let key = task.sortKey(by: column, as: id) else { continue }
      try rows.put(value, at: Key(user, Run(list, column.rawValue), key))
    }
    let filters = [
      Self.filter(project: task.project, kind: nil), Self.filter(project: nil, kind: task.kind),
      Self.filter(project: task.project, kind: task.kind),
    ]
    for case let filter? in Set(filters) {
      try rows.put(value, at: Key(user, Run(list, filter), SortKey(number: 0, rank: task.rank)))
      try matches.add(step, to: Pair(user, Run(list, filter)))
    }
  }

  /// The filter's name, which differs from every column's name; nil if the filter lets every task pass.
  static func filter(project: FocusLabelID?, kind: FocusLabelID?) -> String? {
    project == nil && kind == nil ? nil : "\(project?.rawValue ?? "")/\(kind?.rawValue ?? "")"
  }
}

extension Triple<Int, String, Int> {
  init(number: Int?, rank: Int) { self.init(number ?? .max, "", rank) }

  /// Texts are compared without case or accents, and cut to 150 bytes so that the escaped text fits into a
  /// key.
  init(text: String?, rank: Int) {
    guard let text else {
      self.init(1, "", rank)
      return
    }
    var room = 150
    let start = String(text.unicodeScalars.prefix(room)).simplified.unicodeScalars.prefix {
      room -= UTF8.width($0)
      return room >= 0
    }
    self.init(0, String(start), rank)
  }
}

extension TaskEntry {
  /// Nil for a column that is not stored in the task.
  func sortKey(by column: FocusTaskColumn, as id: FocusTaskID) -> TaskIndex.SortKey? {
    switch column {
    case .task: TaskIndex.SortKey(0, id.rawValue, rank)
    case .title: TaskIndex.SortKey(text: title, rank: rank)
    case .estimate: TaskIndex.SortKey(number: estimate, rank: rank)
    case .priority: TaskIndex.SortKey(number: priority, rank: rank)
    case .due: TaskIndex.SortKey(number: due?.ordinal, rank: rank)
    case .note: TaskIndex.SortKey(text: note, rank: rank)
    case .completed: TaskIndex.SortKey(number: completion?.at.milliseconds, rank: rank)
    case .pomodoros, .internal, .external, .project, .kind: nil
    }
  }
}

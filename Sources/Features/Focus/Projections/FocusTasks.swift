import TallybookFeatureKit

/// Each user's tasks, in their order on the lists and in the archive.
package struct FocusTasks: Projection {
  package static let name = "tasks"
  package static let version = 2

  private(set) var tasks: Table<Pair<UserID, FocusTaskID>, TaskEntry>
  /// Keyed by rank. Ranks have gaps, so that moving a task seldom changes another task's rank.
  private(set) var order: Table<Triple<UserID, FocusShelf, Int>, FocusTaskID>
  private(set) var sizes: Counter<Pair<UserID, FocusShelf>>
  private(set) var estimates: Counter<Pair<UserID, FocusShelf>>
  /// How many open tasks have each project and kind.
  private(set) var labelled: Counter<Triple<UserID, FocusLabelType, FocusLabelID>>
  /// Completed tasks by their local day, deleted ones included.
  private(set) var completions: KeySet<Triple<UserID, LocalDate, FocusTaskID>>
  /// Each past period that a task spent in the archive: when the period began, and when it ended.
  private(set) var pastStays: Table<Triple<UserID, FocusTaskID, Timestamp>, Timestamp>
  private(set) var sorted: TaskIndex

  package init(_ tables: inout Tables) {
    tasks = tables.owned("tasks")
    order = tables.owned("order")
    sizes = tables.owned("sizes")
    estimates = tables.owned("estimates")
    labelled = tables.owned("labelled")
    completions = tables.owned("completions")
    pastStays = tables.owned("past-stays")
    sorted = TaskIndex(&tables)
  }

  package static func fold(_ on: Folds<FocusTasks>) {
    on.unlessErased(FocusTaskAdded.self) { view, event, _ in
      let task = TaskEntry(
        title: event.title, list: event.list, estimate: event.estimate, priority: event.priority,
        project: event.project, kind: event.kind, due: event.due, note: event.note,
        rank: try view.lastRank(on: FocusShelf(event.list), of: event.user))
      try view.index(task, as: event.task, of: event.user, by: 1)
    }
    on.unlessErased(FocusTaskUpdated.self) { view, event, _ in
      try view.change(event.task, of: event.user) { task, _ in task.apply(event) }
    }
    on.unlessErased(FocusTaskMoved.self) { view, event, stamp in
      try view.shift(event.task, of: event.user, before: event.before, stamp) { $0.list = event.list }
    }
    on.unlessErased(FocusTaskCompleted.self) { view, event, stamp in
      try view.shift(event.task, of: event.user, stamp) {
        $0.completion = TaskEntry.Completion(at: stamp.at, date: event.date)
      }
    }
    on(FocusTaskReopened.self) { view, event, stamp in
      guard let completion = try view.tasks[Pair(event.user, event.task)]?.completion else { return }
      try view.pastStays.put(stamp.at, at: Triple(event.user, event.task, completion.at))
      try view.shift(event.task, of: event.user, stamp) { $0.completion = nil }
    }
    on(FocusTaskDeleted.self) { view, event, stamp in
      try view.shift(event.task, of: event.user, stamp) { $0.delete(at: stamp.at) }
    }
  }

  /// The task, which must exist. A deleted task still exists for a `time` before its deletion.
  @discardableResult
  func existing(_ id: FocusTaskID, of user: UserID, at time: Timestamp? = nil) throws -> TaskEntry {
    guard let task = try tasks[Pair(user, id)], task.deleted.map({ (time ?? $0) < $0 }) != false else {
      throw Refusal.notFound("unknown_task", "You have no task '\(id)'.")
    }
    return task
  }

  func wasArchived(_ id: FocusTaskID, of user: UserID, at time: Timestamp) throws -> Bool {
    if let completion = try tasks[Pair(user, id)]?.completion, completion.at <= time { return true }
    return try pastStays.last(in: .under(user, id, from: nil, through: time)).map { time < $0.value } ?? false
  }

  /// Nil if `id` is nil or the task has been deleted.
  func title(of id: FocusTaskID?, of user: UserID) throws -> String? {
    try id.flatMap { try tasks[Pair(user, $0)] }.flatMap { $0.deleted == nil ? $0.title : nil }
  }

  /// Changes a task, and gives the task a new rank in the list or archive where it then belongs.
  private mutating func shift(
    _ id: FocusTaskID, of user: UserID, before next: FocusTaskID? = nil, _ stamp: Stamp,
    _ edit: (inout TaskEntry) -> Void
  ) throws {
    try change(id, of: user) { task, view in
      edit(&task)
      task.shifted = max(task.shifted ?? stamp.at, stamp.at)
      guard let list = task.currentList else { return }
      task.rank =
        try next.map { try view.makeRoom(before: $0, on: list, of: user) }
        ?? view.lastRank(on: list, of: user)
    }
  }

  private mutating func change(
    _ id: FocusTaskID, of user: UserID, _ edit: (inout TaskEntry, inout FocusTasks) throws -> Void
  ) throws {
    guard var task = try tasks[Pair(user, id)] else { return }
    try index(task, as: id, of: user, by: -1)
    try edit(&task, &self)
    try index(task, as: id, of: user, by: 1)
  }

  /// Adds a task to every table. A `step` of -1 removes the task.
  private mutating func index(_ task: TaskEntry, as id: FocusTaskID, of user: UserID, by step: Int) throws {
    try tasks.put(step > 0 ? task : nil, at: Pair(user, id))
    if let completion = task.completion {
      try completions.put(step > 0 ? Present() : nil, at: Triple(user, completion.date, id))
    }
    guard let list = task.currentList else { return }
    try order.put(step > 0 ? id : nil, at: Triple(user, list, task.rank))
    try sizes.add(step, to: Pair(user, list))
    try estimates.add(step * (task.estimate ?? 0), to: Pair(user, list))
    if try sorted.covers(list, of: user) {
      try sorted.enter(task, as: id, on: list, of: user, by: step)
    } else if try sizes.sum(Pair(user, list)) > TaskIndex.short {
      try sorted.cover(list, of: user)
      for (_, id) in try order.rows(in: .under(user, list)) {
        guard let task = try tasks[Pair(user, id)] else { continue }
        try sorted.enter(task, as: id, on: list, of: user, by: 1)
      }
    }
    guard list != .archive else { return }
    if let project = task.project { try labelled.add(step, to: Triple(user, .project, project)) }
    if let kind = task.kind { try labelled.add(step, to: Triple(user, .kind, kind)) }
  }
}

extension FocusTasks {
  private static let gap = 1 << 32
  private static let narrowGap = 1 << 16

  private func lastRank(on list: FocusShelf, of user: UserID) throws -> Int {
    try order.last(in: .under(user, list)).map { $0.key.third + Self.gap } ?? 0
  }

  /// A free rank just before a task. If there is no gap, the closely ranked tasks from there on get higher
  /// ranks.
  private mutating func makeRoom(before next: FocusTaskID, on list: FocusShelf, of user: UserID) throws
    -> Int
  {
    let upper = try existing(next, of: user).rank
    guard let lower = try order.last(in: .under(user, list, from: nil, through: upper - 1))?.key.third else {
      return upper - Self.gap
    }
    guard upper - lower == 1 else { return lower + (upper - lower) / 2 }

    let free = lower + Self.narrowGap
    var crowd: [FocusTaskID] = []
    try order.scan(.under(user, list, from: upper, through: nil)) { key, id in
      guard key.third <= free + crowd.count * Self.narrowGap else { return false }
      crowd.append(id)
      return true
    }
    // Start with the last task, so that each new rank is free when it is assigned.
    for (place, id) in crowd.enumerated().reversed() {
      try change(id, of: user) { task, _ in task.rank = free + (place + 1) * Self.narrowGap }
    }
    return free
  }
}

extension Context {
  package var focusTasks: FocusTasks { view() }
}

import TallybookFeatureKit

extension FocusTasksQuery {
  /// A column's value, and then the task's rank. Empty values come last.
  private typealias SortKey = Triple<Int, String, Int>

  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<FocusTask> {
    let user = try context.owner(user)
    let view = context.focusTasks
    if sort == nil, project == nil, kind == nil {
      return try page(of: view.order, in: .under(user, list), total: view.sizes.sum(Pair(user, list))) {
        try context.task($1, of: user)
      }
    }
    if let project { try context.focusLabels.requireExisting(.project, project, of: user) }
    if let kind { try context.focusLabels.requireExisting(.kind, kind, of: user) }
    let matches = try view.order.rows(in: .under(user, list)).compactMap {
      place, id -> (SortKey, FocusTask)? in
      let task = try context.task(id, of: user)
      guard task.project == project ?? task.project, task.kind == kind ?? task.kind else { return nil }
      return (try key(of: task, rank: place.third, labels: context.focusLabels, user: user), task)
    }
    return try page(of: matches, by: { $0.0 }, item: { $0.1 })
  }

  private func key(of task: FocusTask, rank: Int, labels: FocusLabels, user: UserID) throws -> SortKey {
    func number(_ value: Int?) -> SortKey { SortKey(value ?? .max, "", rank) }
    func text(_ value: String?) -> SortKey {
      SortKey(value == nil ? 1 : 0, value?.simplified.boundedKey ?? "", rank)
    }
    return switch sort {
    case nil: number(0)
    case .task: SortKey(0, task.task.rawValue, rank)
    case .title: text(task.title)
    case .estimate: number(task.estimate)
    case .pomodoros: number(task.pomodoros)
    case .internal: number(task.internal)
    case .external: number(task.external)
    case .priority: number(task.priority)
    case .project: text(try labels.name(of: .project, task.project, of: user))
    case .kind: text(try labels.name(of: .kind, task.kind, of: user))
    case .due: number(task.due?.ordinal)
    case .note: text(task.note)
    case .completed: number(task.completed?.milliseconds)
    }
  }
}

extension FocusProjectsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<FocusProject> {
    try page(of: .project, of: context.owner(user), in: context, item: FocusProject.init(project:name:tasks:))
  }
}

extension FocusKindsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<FocusKind> {
    try page(of: .kind, of: context.owner(user), in: context, item: FocusKind.init(kind:name:tasks:))
  }
}

extension PagedQuery {
  fileprivate func page<Item>(
    of type: FocusLabelType, of user: UserID, in context: Context, item: (FocusLabelID, String, Int) -> Item
  ) throws -> ResultPage<Item> {
    let labels = context.focusLabels
    return try page(of: labels.names, in: .under(user, type), total: labels.counts.sum(Pair(user, type))) {
      item($0.third, $1, try context.focusTasks.labelled.sum($0))
    }
  }
}

extension Context {
  /// A task with the work done on it, and without the labels that have been removed.
  func task(_ id: FocusTaskID, of user: UserID) throws -> FocusTask {
    let task = try focusTasks.existing(id, of: user)
    let work = try pomodoros.work(on: id, of: user)
    return try FocusTask(
      task: id, title: task.title, estimate: task.estimate, pomodoros: work.pomodoros,
      internal: work.internal,
      external: work.external, priority: task.priority,
      project: focusLabels.name(of: .project, task.project, of: user) == nil ? nil : task.project,
      kind: focusLabels.name(of: .kind, task.kind, of: user) == nil ? nil : task.kind,
      due: task.due, note: task.note, completed: task.completion?.at)
  }
}

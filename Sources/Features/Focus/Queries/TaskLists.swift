import TallybookFeatureKit

extension FocusTasksQuery {
  private typealias SortKey = TaskIndex.SortKey

  /// The most tasks that are sorted by a column which has no index.
  private static let mostToSort = 20_000

  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<FocusTask> {
    let user = try context.owner(user)
    let view = context.focusTasks
    let size = try view.sizes.sum(Pair(user, list))
    let filter = TaskIndex.filter(project: project, kind: kind).map { TaskIndex.Run(list, $0) }
    if sort == nil, filter == nil {
      return try page(of: view.order, in: .under(user, list), total: size) { try context.task($1, of: user) }
    }
    if let project { try context.focusLabels.requireExisting(.project, project, of: user) }
    if let kind { try context.focusLabels.requireExisting(.kind, kind, of: user) }

    let isIndexed = try view.sorted.covers(list, of: user)
    guard isIndexed else {
      return try sorting(view.order.rows(in: .under(user, list)).map(\.value), of: user, context)
    }
    let total = try filter.map { try view.sorted.matches.sum(Pair(user, $0)) } ?? size
    if let run = run(filter: filter, passing: total, of: size) {
      // The cursor is only the sort key, so that it stays valid when a short list becomes indexed.
      let all = KeyRange<TaskIndex.Key>.under(user, run)
      let rest = try after.map { all.resumed(after: TaskIndex.Key(user, run, try $0.key())) } ?? all
      var found: [(key: SortKey, id: FocusTaskID)] = []
      try view.sorted.rows.scan(rest) { key, id in
        if try filter == nil || passes(view.existing(id, of: user)) { found.append((key.third, id)) }
        return found.count <= limitOrDefault
      }
      let page = try page(of: found, by: { $0.key }, item: { try context.task($0.id, of: user) })
      return ResultPage(items: page.items, total: total, next: page.next)
    }
    guard total <= Self.mostToSort else {
      throw Refusal.tooLarge(
        "too_many_to_sort",
        "At most \(Self.mostToSort) tasks are sorted by this column. Give a 'project' or a 'kind', or another 'sort'."
      )
    }
    let ids =
      try filter.map { try view.sorted.rows.rows(in: .under(user, $0)).map(\.value) }
      ?? view.order.rows(in: .under(user, list)).map(\.value)
    return try sorting(ids, of: user, context)
  }

  /// The part of the index that has the requested order. Nil if there is none, or if so few tasks pass the
  /// filter that sorting them is cheaper than skipping the others.
  private func run(filter: TaskIndex.Run?, passing total: Int, of size: Int) -> TaskIndex.Run? {
    guard let sort else { return filter }
    let isSparse = filter != nil && total <= Self.mostToSort && total * total < size * limitOrDefault
    return TaskIndex.columns.contains(sort) && !isSparse ? TaskIndex.Run(list, sort.rawValue) : nil
  }

  private func passes(_ task: TaskEntry) -> Bool {
    task.project == project ?? task.project && task.kind == kind ?? task.kind
  }

  private func sorting(_ ids: [FocusTaskID], of user: UserID, _ context: Context) throws -> ResultPage<
    FocusTask
  > {
    let (tasks, labels) = (context.focusTasks, context.focusLabels)
    let work = try context.pomodoros.work(of: user)
    var names: [FocusLabelID?: SortKey] = [:]
    func key(of label: FocusLabelID?, _ type: FocusLabelType, rank: Int) throws -> SortKey {
      let name = try names[label] ?? SortKey(text: labels.name(of: type, label, of: user), rank: 0)
      names[label] = name
      return SortKey(name.first, name.second, rank)
    }
    func key(of task: TaskEntry, _ id: FocusTaskID) throws -> SortKey {
      switch sort {
      case .pomodoros: SortKey(number: try work(id).pomodoros, rank: task.rank)
      case .internal: SortKey(number: try work(id).internal, rank: task.rank)
      case .external: SortKey(number: try work(id).external, rank: task.rank)
      case .project: try key(of: task.project, .project, rank: task.rank)
      case .kind: try key(of: task.kind, .kind, rank: task.rank)
      default: sort.flatMap { task.sortKey(by: $0, as: id) } ?? SortKey(number: 0, rank: task.rank)
      }
    }
    let matches = try ids.compactMap { id -> (key: SortKey, id: FocusTaskID)? in
      let task = try tasks.existing(id, of: user)
      return passes(task) ? (try key(of: task, id), id) : nil
    }
    return try page(of: matches, by: { $0.key }, item: { try context.task($0.id, of: user) })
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
  fileprivate func page<Item: CBORCoded>(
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

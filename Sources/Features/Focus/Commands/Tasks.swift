import TallybookAccounts
import TallybookFeatureKit

extension AddFocusTask {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws -> AddedFocusTask {
    let user = try context.user()
    let task = task ?? context.newID()
    guard try !context.focusTasks.tasks.contains(Pair(user, task)) else {
      throw Refusal.idTaken(task, field: "task")
    }
    try context.addIfNew(project: project, kind: kind, of: user)
    try context.emit(
      FocusTaskAdded(
        user: user, task: task, title: title, list: listOrDefault, estimate: estimate, priority: priority,
        project: project, kind: kind, due: due, note: note))
    return AddedFocusTask(task: task)
  }
}

extension UpdateFocusTask {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    try context.focusTasks.existing(task, of: user)
    let update = try context.emitUnlessOverruled(
      FocusTaskUpdated(
        user: user, task: task, title: title, estimate: estimate, priority: priority, project: project,
        kind: kind, due: due, note: note))
    try context.addIfNew(project: update?.project?.value, kind: update?.kind?.value, of: user)
  }
}

extension MoveFocusTask {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    guard before != task else { throw Refusal.invalid("same_task", "Field 'before' must name another task.") }
    let moved = try context.focusTasks.existing(task, of: user)
    let next = try before.map { try context.focusTasks.existing($0, of: user, at: context.now) }
    if let completion = moved.completion, completion.at <= context.now { throw Refusal.archived(task) }
    let isNextThere = next?.currentList == FocusShelf(list)
    // A device that was offline could not know that the `before` task would leave the list. The moved task
    // then goes last.
    if let before, !isNextThere, next?.shifted ?? context.now <= context.now {
      throw Refusal.conflict(
        "other_list", "Field 'before' names '\(before)', which is not in list '\(list)'.")
    }
    let neighbour = isNextThere && moved.completion == nil ? before : nil
    try context.emitUnlessOverruled(FocusTaskMoved(user: user, task: task, list: list, before: neighbour))
  }
}

extension CompleteFocusTask {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    guard try context.focusTasks.existing(task, of: user).completion == nil else {
      throw Refusal.conflict("already_completed", "Task '\(task)' is completed already.")
    }
    // Do nothing if the task was reopened after this command's time.
    let reopened = try context.focusTasks.pastStays.last(in: .under(user, task))?.value
    guard reopened ?? context.now <= context.now else { return }
    try context.emit(FocusTaskCompleted(user: user, task: task, date: context.today(for: user)))
  }
}

extension ReopenFocusTask {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    guard let completion = try context.focusTasks.existing(task, of: user).completion else {
      throw Refusal.conflict("not_completed", "Task '\(task)' is open already.")
    }
    // Do nothing if the task was completed after this command's time.
    if completion.at <= context.now { try context.emit(FocusTaskReopened(user: user, task: task)) }
  }
}

extension DeleteFocusTask {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    try context.focusTasks.existing(task, of: user)
    try context.emit(FocusTaskDeleted(user: user, task: task))
  }
}

extension ClearFocusArchive {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    // The archive may hold the tasks of many years.
    context.liftWorkLimit()
    let user = try context.user()
    for (_, task) in try context.focusTasks.order.rows(in: .under(user, .archive)) {
      // A command that arrives late deletes only the tasks that had been completed by its time.
      let completion = try context.focusTasks.existing(task, of: user).completion
      if let completion, completion.at <= context.now {
        try context.emit(FocusTaskDeleted(user: user, task: task))
      }
    }
  }
}

extension Refusal {
  static func archived(_ task: FocusTaskID) -> Refusal {
    .conflict("archived", "Task '\(task)' is in the archive at that time. Reopen it first.")
  }
}

import TallybookAccounts
import TallybookFeatureKit

extension StartPomodoro {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws -> StartedPomodoro {
    let user = try context.user()
    try context.focusTasks.existing(task, of: user, at: context.now)
    guard try !context.focusTasks.wasArchived(task, of: user, at: context.now) else {
      throw Refusal.archived(task)
    }
    let settings = try context.focusPlans.settings(of: user)
    let minutes = minutes ?? settings.pomodoroMinutes
    let id = try context.unused(pomodoro, of: user)
    let other = try context.pomodoros.firstOverlap(
      from: context.now, to: context.now.adding(minutes: minutes), of: user)
    // A later pomodoro does not refuse a start that has an id. A device that was offline could not know of
    // the later pomodoro, and its queued commands refer to this id.
    if let other, other.start <= context.now || pomodoro == nil { throw Refusal.overlap(with: other) }
    let (date, hour) = try context.hourWithRoom(at: context.now, of: user)
    try context.finishElapsedPomodoros(of: user)
    if let other {
      try context.emit(
        PomodoroCutShort(
          user: user, pomodoro: id, task: task, minutes: minutes, date: date, hour: hour, end: other.start))
    } else {
      try context.emit(
        PomodoroStarted(
          user: user, pomodoro: id, task: task, minutes: minutes, date: date, hour: hour,
          ringUntilStopped: settings.ringUntilStopped ? true : nil))
    }
    return StartedPomodoro(pomodoro: id, cutShort: other?.start)
  }
}

extension RecordPomodoro {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws -> RecordedPomodoro {
    let user = try context.user()
    let end = start.adding(minutes: minutes)
    try context.requireFinished(by: end)
    if let task { try context.focusTasks.existing(task, of: user, at: context.now) }
    let pomodoro = try context.unused(pomodoro, of: user)
    if let other = try context.pomodoros.firstOverlap(from: start, to: end, of: user) {
      throw Refusal.overlap(with: other)
    }
    let (date, hour) = try context.hourWithRoom(at: start, of: user)
    try context.emit(
      PomodoroRecorded(
        user: user, pomodoro: pomodoro, task: task, start: start, minutes: minutes, date: date, hour: hour,
        note: note))
    return RecordedPomodoro(pomodoro: pomodoro)
  }
}

extension InterruptPomodoro {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws -> ReportedInterruption {
    let user = try context.user()
    // Add the task even if another pomodoro has displaced the named one, since the device's queued commands
    // may need the task.
    if let pomodoro, newTask != nil, try context.pomodoros.covering(context.now, of: user)?.id != pomodoro {
      return ReportedInterruption(task: try addTask(in: context), taskOnly: true)
    }
    let pomodoro = try context.current(pomodoro, of: user)
    let (date, hour, _) = try context.zone(of: user).local(context.now)
    try context.emit(
      PomodoroInterrupted(user: user, pomodoro: pomodoro, kind: kind, note: note, date: date, hour: hour))
    return ReportedInterruption(task: try addTask(in: context))
  }

  private func addTask(in context: DecisionContext) throws -> FocusTaskID? {
    guard let newTask else { return nil }
    let list: FocusList = newTask.listOrDefault == .inventory ? .inventory : .unplanned
    return try AddFocusTask(task: newTask.task, title: newTask.title, list: list).decide(in: context).task
  }
}

extension AbandonPomodoro {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    try context.emit(PomodoroAbandoned(user: user, pomodoro: context.current(pomodoro, of: user)))
  }
}

extension FinishPomodoros {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    if let covering = try context.pomodoros.covering(context.now, of: user) {
      throw Refusal.conflict("still_running", "Pomodoro '\(covering.id)' runs until \(covering.end).")
    }
    try context.finishElapsedPomodoros(of: user)
  }
}

extension EndBreak {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    // The break is the same whether or not a `tick` or a `pomodoro.finish` came first.
    try context.finishElapsedPomodoros(of: user)
    let timer = try context.timer(of: user)
    guard timer.state == .break, let pomodoro = timer.pomodoro else {
      throw Refusal.conflict("no_break", "No break covers \(context.now).")
    }
    try context.emit(BreakEnded(user: user, pomodoro: pomodoro))
  }
}

extension DecisionContext {
  func completeElapsedPomodoros() throws {
    for (key, pomodoro) in try pomodoros.due.rows(in: .firstParts(through: now)) {
      try emit(PomodoroCompleted(user: key.second, pomodoro: pomodoro))
    }
  }

  /// Completes the user's elapsed pomodoros, and stops the pomodoro that is ringing.
  fileprivate func finishElapsedPomodoros(of user: UserID) throws {
    for (_, pomodoro) in try pomodoros.running.rows(in: .under(user, through: now)) {
      try emit(PomodoroCompleted(user: user, pomodoro: pomodoro))
    }
    if let latest = try pomodoros.latest(at: now, of: user), latest.awaitsStop(at: now) {
      try emit(PomodoroStopped(user: user, pomodoro: latest.id))
    }
  }

  /// The id for a new pomodoro.
  fileprivate func unused(_ id: PomodoroID?, of user: UserID) throws -> PomodoroID {
    let id = id ?? newID()
    guard try !pomodoros.starts.contains(Pair(user, id)) else { throw Refusal.idTaken(id, field: "pomodoro") }
    return id
  }

  /// The pomodoro that covers `at`. If the command names a pomodoro, that must be the same pomodoro.
  fileprivate func current(_ named: PomodoroID?, of user: UserID) throws -> PomodoroID {
    if let covering = try pomodoros.covering(now, of: user), covering.id == named ?? covering.id {
      return covering.id
    }
    guard let named else { throw Refusal.conflict("not_running", "No pomodoro covers \(now).") }
    _ = try pomodoros.existing(named, of: user)
    throw Refusal.conflict("not_running", "Pomodoro '\(named)' does not cover \(now).")
  }
}

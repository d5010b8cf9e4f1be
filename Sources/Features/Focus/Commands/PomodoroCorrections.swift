import TallybookFeatureKit

extension UpdatePomodoro {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    if let start, !context.hasPassed(start) {
      throw Refusal.invalid("not_started", "Field 'start' lies in the future.")
    }
    let old = try context.pomodoros.existing(pomodoro, of: user)
    if let task = task?.value, task != old.task {
      try context.focusTasks.existing(task, of: user, at: context.now)
    }
    let wanted = PomodoroUpdated(
      user: user, pomodoro: pomodoro, task: task, start: start, minutes: minutes, note: note)
    guard
      var update = try context.focusEdits.surviving(of: wanted, at: context.now, clock: context.recordedAt)
    else { return }
    // The local day and hour are recomputed only if the start changes or the request names a zone.
    if let start = update.start, start != old.start || context.requestedZone != nil {
      let (date, hour) = try context.hourWithRoom(at: start, of: user)
      (update.date, update.hour) = (date, hour)
    }
    var new = old
    new.apply(update)
    if (new.start, new.end) != (old.start, old.end) {
      if new.outcome != .running { try context.requireFinished(by: new.end) }
      if let other = try context.pomodoros.firstOverlap(
        from: new.start, to: new.end, of: user, ignoring: pomodoro)
      {
        throw Refusal.overlap(with: other)
      }
    }
    try context.emit(update)
  }
}

extension DeletePomodoro {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    _ = try context.pomodoros.existing(pomodoro, of: user)
    try context.emit(PomodoroDeleted(user: user, pomodoro: pomodoro))
  }
}

extension RemoveInterruption {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    let found = try context.pomodoros.existing(pomodoro, of: user).interruptions.last {
      $0.counts.interruptions(of: kind) > 0 && $0.hour == hour ?? $0.hour
    }
    guard let found else {
      throw Refusal.notFound(
        "unknown_interruption", "Pomodoro '\(pomodoro)' has no such \(kind.rawValue) interruption.")
    }
    try context.emit(
      InterruptionRemoved(user: user, pomodoro: pomodoro, kind: kind, date: found.date, hour: found.hour))
  }
}

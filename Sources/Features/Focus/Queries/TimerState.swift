import TallybookAccounts
import TallybookFeatureKit

extension FocusTimerQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> FocusTimer { try context.timer(of: context.owner(user)) }
}

extension FocusSettingsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> FocusSettings {
    try context.focusPlans.settings(of: context.owner(user))
  }
}

extension Context {
  /// The user's timer at `now`. This function checks no permission.
  package func timer(of user: UserID) throws -> FocusTimer {
    let idle = FocusTimer(state: .idle, remainingSeconds: 0, elapsedSeconds: 0, breakMinutes: 0, task: nil)
    guard let pomodoro = try pomodoros.latest(at: now, of: user) else { return idle }
    let breakMinutes = try breakMinutes(after: pomodoro, of: user)
    func timer(_ state: FocusTimerState, from start: Timestamp, to end: Timestamp) throws -> FocusTimer {
      let moment = min(now, end)
      return FocusTimer(
        state: state, remainingSeconds: (end.milliseconds(since: moment) + 999) / 1000,
        elapsedSeconds: moment.milliseconds(since: start) / 1000, breakMinutes: breakMinutes,
        task: pomodoro.task,
        title: try focusTasks.title(of: pomodoro.task, of: user), pomodoro: pomodoro.id, ends: end)
    }

    if now < pomodoro.end { return try timer(.running, from: pomodoro.start, to: pomodoro.plannedEnd) }
    if pomodoro.awaitsStop(at: now) { return try timer(.ringing, from: pomodoro.start, to: pomodoro.end) }
    switch pomodoro.outcome {
    case .running: return try timer(.ringing, from: pomodoro.start, to: pomodoro.end)
    case .abandoned: return idle
    case .completed:
      let end = pomodoro.breakStart.adding(minutes: breakMinutes)
      return now < min(end, pomodoro.breakEnded ?? end)
        ? try timer(.break, from: pomodoro.breakStart, to: end) : idle
    }
  }

  /// Computed on reading, so that a pomodoro that is reported or abandoned late still moves the long break.
  private func breakMinutes(after pomodoro: Pomodoro, of user: UserID) throws -> Int {
    let settings = try focusPlans.settings(of: user)
    let day = pomodoros.stretch(around: pomodoro.date...pomodoro.date, of: user)
    let earlier = try pomodoros.timeline.rows(in: day).map(\.value).count {
      $0.date == pomodoro.date && $0.start < pomodoro.start && $0.outcome == .completed
    }
    return (earlier + 1).isMultiple(of: settings.longBreakEvery)
      ? settings.longBreakMinutes : settings.breakMinutes
  }

  /// The user whose focus data a query asks for, if the caller may read it.
  func owner(_ named: UserID?) throws -> UserID {
    let user = try subject(named)
    guard speaks(for: user) else { throw Refusal.forbidden("not_yours", "Focus data is its user's own.") }
    return user
  }
}

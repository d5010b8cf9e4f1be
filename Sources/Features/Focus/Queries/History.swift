import TallybookFeatureKit

/// A completed pomodoro, in the form that other apps' histories use.
package struct PastPomodoro: Sendable {
  package let start: Timestamp
  package let minutes: Int
  /// The local day and hour that the pomodoro counts towards.
  package let date: LocalDate
  package let hour: Int
  /// The pomodoro's note, or else its task's title.
  package let note: String?
}

extension Context {
  /// The user's first completed pomodoros that start at `first` or later.
  package func completedPomodoros(of user: UserID, from first: Timestamp, limit: Int) throws -> [PastPomodoro]
  {
    var found: [Pomodoro] = []
    try pomodoros.timeline.scan(.under(user, from: first)) { _, pomodoro in
      if pomodoro.outcome == .completed { found.append(pomodoro) }
      return found.count < limit
    }
    return try found.map {
      PastPomodoro(
        start: $0.start, minutes: $0.minutes, date: $0.date, hour: $0.hour,
        note: try $0.note ?? focusTasks.title(of: $0.task, of: user))
    }
  }
}

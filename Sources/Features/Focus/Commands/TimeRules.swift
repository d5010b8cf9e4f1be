import TallybookAccounts
import TallybookFeatureKit

/// The rules for a pomodoro's time, shared by the commands that start, record and correct pomodoros.
extension DecisionContext {
  /// A limit is needed because an abandoned pomodoro may take no time, and the timer reads all of a day's
  /// pomodoros.
  private static let mostPomodorosInAnHour = 200

  func hasPassed(_ time: Timestamp) -> Bool { time <= max(now, recordedAt) }

  func requireFinished(by end: Timestamp) throws {
    guard hasPassed(end) else {
      throw Refusal.invalid(
        "not_finished",
        "Fields 'start' and 'minutes' end in the future. Only a finished pomodoro can be recorded.")
    }
  }

  /// The local day and hour of a start. Throws if that hour already has the most pomodoros allowed.
  func hourWithRoom(at start: Timestamp, of user: UserID) throws -> (date: LocalDate, hour: Int) {
    let (date, hour, _) = try zone(of: user).local(start)
    guard try pomodoros.hours[Triple(user, date, hour)]?.started ?? 0 < Self.mostPomodorosInAnHour else {
      throw Refusal.conflict(
        "too_many_pomodoros", "An hour may have \(Self.mostPomodorosInAnHour) pomodoros at most.")
    }
    return (date, hour)
  }
}

extension Refusal {
  static func overlap(with other: Pomodoro) -> Refusal {
    .conflict("overlap", "It would overlap pomodoro '\(other.id)', from \(other.start) to \(other.end).")
  }
}

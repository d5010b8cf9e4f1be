import TallybookFeatureKit
import TallybookFocus
import TallybookHealth

/// The log positions of each user's health and focus events, so that the user's other devices can catch up.
package struct Changes: Projection {
  package static let name = "changes"
  package static let version = 2

  private var positions: KeySet<Pair<UserID, Int>>

  package init(_ tables: inout Tables) { positions = tables.owned("positions") }

  package static func fold(_ on: Folds<Changes>) {
    func index<Event: Foldable>(_: Event.Type, by user: @escaping @Sendable (Event) -> UserID) {
      on.ifListed(Event.self) { changes, event, stamp in
        try changes.positions.insert(Pair(user(event), stamp.position))
      }
    }
    index(ActivityStated.self) { $0.user }
    index(ChallengeJoined.self) { $0.user }
    index(ChallengeLeft.self) { $0.user }
    index(SamplesDeleted.self) { $0.user }
    index(SamplesMoved.self) { $0.user }
    index(SamplesRecorded.self) { $0.user }
    index(SourcesRanked.self) { $0.user }
    index(WorkoutAmended.self) { $0.user }
    index(WorkoutDeleted.self) { $0.user }
    index(WorkoutLogged.self) { $0.user }
    index(BreakEnded.self) { $0.user }
    index(FocusConfigured.self) { $0.user }
    index(FocusDayPlanned.self) { $0.user }
    index(FocusLabelAdded.self) { $0.user }
    index(FocusLabelRemoved.self) { $0.user }
    index(FocusLabelRenamed.self) { $0.user }
    index(FocusTaskAdded.self) { $0.user }
    index(FocusTaskCompleted.self) { $0.user }
    index(FocusTaskDeleted.self) { $0.user }
    index(FocusTaskMoved.self) { $0.user }
    index(FocusTaskReopened.self) { $0.user }
    index(FocusTaskUpdated.self) { $0.user }
    index(InterruptionRemoved.self) { $0.user }
    index(PomodoroAbandoned.self) { $0.user }
    index(PomodoroCompleted.self) { $0.user }
    index(PomodoroCutShort.self) { $0.user }
    index(PomodoroDeleted.self) { $0.user }
    index(PomodoroInterrupted.self) { $0.user }
    index(PomodoroRecorded.self) { $0.user }
    index(PomodoroStarted.self) { $0.user }
    index(PomodoroStopped.self) { $0.user }
    index(PomodoroUpdated.self) { $0.user }
  }

  /// The first `limit` positions of the user's events after `position`, and the number of such events.
  package func of(_ user: UserID, after position: Int, limit: Int) throws -> (positions: [Int], total: Int) {
    let range = KeyRange<Pair<UserID, Int>>.under(user).resumed(after: Pair(user, position))
    return try (positions.rows(in: range, limit: limit).map(\.key.second), positions.count(in: range))
  }
}

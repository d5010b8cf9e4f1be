import TallybookFeatureKit

/// Each user's timer settings, and the pomodoros that they plan for each day.
struct FocusPlans: Projection {
  static let name = "focus-plans"
  static let version = 2

  private var settings: Table<UserID, FocusSettings>
  private(set) var days: Counter<Pair<UserID, LocalDate>>

  init(_ tables: inout Tables) {
    settings = tables.owned("settings")
    days = tables.owned("days")
  }

  static func fold(_ on: Folds<FocusPlans>) {
    on.unlessErased(FocusConfigured.self) { view, event, _ in
      try view.settings.update(event.user, from: .classic) {
        $0 = FocusSettings(
          pomodoroMinutes: event.pomodoroMinutes ?? $0.pomodoroMinutes,
          breakMinutes: event.breakMinutes ?? $0.breakMinutes,
          longBreakMinutes: event.longBreakMinutes ?? $0.longBreakMinutes,
          longBreakEvery: event.longBreakEvery ?? $0.longBreakEvery,
          ringUntilStopped: event.ringUntilStopped ?? $0.ringUntilStopped)
      }
    }
    on.unlessErased(FocusDayPlanned.self) { view, event, _ in
      try view.days.update(Pair(event.user, event.date), from: 0) { $0 = event.pomodoros }
    }
  }

  func settings(of user: UserID) throws -> FocusSettings { try settings[user] ?? .classic }
}

extension FocusSettings: TableValue {
  static let classic = FocusSettings(
    pomodoroMinutes: 25, breakMinutes: 5, longBreakMinutes: 15, longBreakEvery: 4, ringUntilStopped: false)
}

extension Context {
  var focusPlans: FocusPlans { view() }
}

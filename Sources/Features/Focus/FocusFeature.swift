import TallybookFeatureKit

extension Feature {
  /// Tasks, pomodoros and interruptions.
  package static let focus = Feature(
    .focus,
    projections: [FocusTasks.self, FocusLabels.self, FocusPlans.self, FocusEdits.self, Pomodoros.self],
    due: { try $0.completeElapsedPomodoros() })
}

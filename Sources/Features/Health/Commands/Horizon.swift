import TallybookFeatureKit

extension DecisionContext {
  /// The latest moment that a report may speak of. It goes by the clock, since a sender chooses `at` and `zone`.
  /// Its date in UTC is today or tomorrow in every zone.
  var horizon: Timestamp { recordedAt.adding(days: 1) }
}

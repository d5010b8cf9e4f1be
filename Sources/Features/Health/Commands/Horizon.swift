import TallybookFeatureKit

extension DecisionContext {
  /// The latest time that a report may cover. It is based on the book's clock, since the sender can choose
  /// `at` and `zone`. Its UTC date is today or tomorrow in every zone.
  var horizon: Timestamp { recordedAt.adding(days: 1) }
}

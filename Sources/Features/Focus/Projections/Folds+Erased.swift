import TallybookFeatureKit

extension Folds {
  /// Folds an event unless its fields are blank. No focus data outlives its user, so a replay may skip theirs;
  /// the folds of events without personal fields then find nothing to change.
  func unlessErased<Event: Foldable>(
    _ type: Event.Type, _ fold: @escaping @Sendable (inout View, Event, Stamp) throws -> Void
  ) {
    self(type) { view, event, stamp in if !stamp.isBlank { try fold(&view, event, stamp) } }
  }
}

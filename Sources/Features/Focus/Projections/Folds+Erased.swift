import TallybookFeatureKit

extension Folds {
  /// Folds an event unless its fields are blank. All focus data is erased with its user, so a replay may skip
  /// an erased user's events. The folds of events without personal fields then find no row to change.
  func unlessErased<Event: Foldable>(
    _ type: Event.Type, _ fold: @escaping @Sendable (inout View, Event, Stamp) throws -> Void
  ) {
    self(type) { view, event, stamp in if !stamp.isBlank { try fold(&view, event, stamp) } }
  }
}

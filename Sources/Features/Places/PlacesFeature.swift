import TallybookFeatureKit

extension Feature {
  /// Places on a map, found by distance or by viewport.
  package static let places = Feature(.places, projections: [Atlas.self])
}

import TallybookFeatureKit

extension Feature {
  /// Joins what several features know of a user.
  package static let overview = Feature(.overview, projections: [Changes.self])
}

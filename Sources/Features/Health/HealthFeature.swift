import TallybookFeatureKit

extension Feature {
  /// Day totals, samples and workouts, the points and badges that they earn, and challenges.
  package static let health = Feature(
    .health, projections: [HealthDiary.self],
    due: { context in
      try context.continueRescoring()
      try context.continueRemerging()
    },
    beforeErasure: { try $1.handOverChallenges(of: $0) })
}

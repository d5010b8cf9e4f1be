import TallybookAccounts
import TallybookFeatureKit

extension SetActivity {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    let user = try context.user()
    let named: KeyValuePairs<HealthMetric, Amount?> = [
      .steps: steps, .distance: distance, .cycling: cycling, .energy: energy, .exercise: exercise,
      .stand: stand, .meditation: meditation, .water: water, .sleep: sleep,
    ]
    let day = try context.health.row(date, of: user)
    // A store may already hold totals for future days, and the user may still set those to zero.
    let isRetraction = day.reports.stated != PerMetric() && named.allSatisfy { $1 ?? 0 == 0 }
    guard isRetraction || date <= Zone.utc.date(at: context.horizon) else {
      throw Refusal.invalid("date_in_future", "Field 'date' may lie a day ahead of the clock at most.")
    }
    var totals: [HealthMetric: Amount] = [:]
    for case (let metric, let total?) in named
    where day.statedAt.admits(metric, at: context.now, isChange: day.reports.stated[amount: metric] != total)
    {
      totals[metric] = total
    }
    guard !totals.isEmpty else { return }
    try context.emit(ActivityStated(user: user, date: date, totals: totals))
  }
}

extension SetScoring {
  package static let access = Access.admins

  package func decide(in context: DecisionContext) throws {
    var millionths: [HealthMetric: Int] = [:]
    for metric in HealthMetric.all {
      guard let rate = rates[metric] else { continue }
      guard let scaled = ScaledDecimal(String(rate), decimals: 6), scaled.isExact else {
        throw Refusal.invalid("bad_value", "Field 'rates.\(metric.rawValue)' may have six decimals at most.")
      }
      millionths[metric] = scaled.value
    }
    let schedule = try context.health.schedule
    guard let pass = Rescoring(from: schedule, to: schedule.replacing(millionths, from: from)) else { return }
    let isSmall = try context.health.rescoring == nil && context.health.endOfSlice(of: pass) == nil
    try context.emit(ScoringChanged(from: from, millionths: millionths, gradual: isSmall ? nil : true))
    try context.continueRescoring()
  }
}

extension DecisionContext {
  /// Rescores the next slice of days, if the boards do not yet reflect the current rates.
  func continueRescoring() throws {
    guard let pass = try health.rescoring else { return }
    let end = try health.endOfSlice(of: pass)
    try emit(ScoringApplied(through: end?.date, shard: end?.number))
  }
}

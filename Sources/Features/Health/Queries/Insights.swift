import TallybookAccounts
import TallybookFeatureKit

extension InsightsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<HealthInsight> {
    let user = try context.privateSubject(user)
    let rules = try InsightRules(
      user: user, diary: context.health, history: HealthHistory(of: user, in: context.health),
      today: context.today(for: user), words: Wording(language: context.accounts.existing(user).language))
    let insights = try [rules.sleep(), rules.trend(), rules.streak()].compactMap { $0 } + rules.records()
    return try page(of: Array(insights.enumerated()), by: \.offset, item: \.element)
  }
}

private struct InsightRules {
  let user: UserID
  let diary: HealthDiary
  let history: HealthHistory
  let today: LocalDate
  let words: Wording

  /// Reports an average sleep under seven hours, if three or more of the last seven nights have data.
  func sleep() throws -> HealthInsight? {
    let nights = try week(endingDaysAgo: 0).map { $0.day.value(of: .sleep) }.filter { $0 > 0 }
    guard nights.count >= 3, let goal = StreakKind.sleep.goal?.target else { return nil }
    let average = Amount(nights.reduce(0, +).whole / nights.count)
    return average < goal ? insight(.shortSleep, .sleep, average, goal) : nil
  }

  /// Reports that the points of the last seven whole days differ by a fifth or more from the seven days
  /// before.
  func trend() throws -> HealthInsight? {
    let schedule = try diary.schedule
    func points(endingDaysAgo days: Int) throws -> Int {
      try week(endingDaysAgo: days).reduce(0) { $0 + schedule[$1.date].points(for: $1.day) }
    }
    let (recent, earlier) = try (points(endingDaysAgo: 1), points(endingDaysAgo: 8))
    guard earlier > 0, abs(recent - earlier) * 5 >= earlier else { return nil }
    return insight(recent < earlier ? .fallingWeek : .risingWeek, nil, Amount(recent), Amount(earlier))
  }

  /// Reports a run of three or more active days that ends yesterday.
  func streak() -> HealthInsight? {
    let streak = history.streak(.active, on: today)
    guard streak.current >= 3, !history.runs(of: .active).contains(where: { $0.contains(today) }) else {
      return nil
    }
    return insight(.streakAtRisk, nil, Amount(streak.current), Amount(streak.longest))
  }

  /// Reports that today is a metric's best day, or has reached four fifths of the record. A user's first
  /// report is not announced as a record.
  func records() throws -> [HealthInsight] {
    let (records, day) = (history.records, try diary.day(today, of: user))
    return try StreakKind.activities.compactMap { metric in
      guard let record = records[metric] else { return nil }
      let value = day.value(of: metric)
      guard record.date == today else {
        let isNear = value.thousandths * 5 >= record.value.thousandths * 4
        return isNear ? insight(.recordInReach, metric, value, record.value) : nil
      }
      let former = try history.best(metric, before: today)
      return former > 0 ? insight(.newRecord, metric, value, former) : nil
    }
  }

  private func week(endingDaysAgo days: Int) throws -> [(date: LocalDate, day: DayReports)] {
    try diary.reportedDays(today.advanced(by: -days - 6)...today.advanced(by: -days), of: user)
  }

  private func insight(_ kind: InsightKind, _ metric: HealthMetric?, _ value: Amount, _ reference: Amount)
    -> HealthInsight
  {
    HealthInsight(
      kind: kind, metric: metric, value: value, reference: reference,
      text: words.sentence(kind, metric, value, reference))
  }
}

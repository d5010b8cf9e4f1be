import Tallybook

/// Tells a list of workouts from a table of days, since a ride's distance is not a day's distance on foot.
extension TableHeader {
  /// Headings that a daily diary may have too. They indicate workouts only if their cells name a sport.
  private static let labels = "type activity workout kind exercise title name activityname workoutname".words
  private static let timings = "duration time movingtime elapsedtime starttime pace avgpace averagepace".words

  func refuseWorkouts(in file: InputFile, options: ImportOptions) throws {
    guard !layout.texts.isEmpty, options.columns["kind"] != "none", let index = try signOfWorkouts(in: file)
    else { return }
    throw Refusal.invalid(
      "not_daily",
      "The column \(cells[index].trimmed.quoted) shows that this is a list of workouts. Import it with the "
        + "format 'workouts', which needs each one's duration. If each row does total a day, give --column kind=none."
    )
  }

  /// The column that shows this to be a list of workouts. A diary may also name a sport, and is recognized by a metric
  /// that no workout has.
  private func signOfWorkouts(in file: InputFile) throws -> Int? {
    let names = cells.map { Heading($0).name }
    let named = layout.texts.flatMap(columns).map(\.index)
    if let sport = named.first(where: { !Self.labels.contains(names[$0]) }) { return sport }

    func has(_ metrics: HealthMetric?...) -> Bool {
      layout.measures.contains { metrics.contains($0.metric) && !columns($0).isEmpty }
    }
    let used = layout.roles.flatMap(columns).map(\.index)
    let timing = names.indices.first { Self.timings.contains(names[$0]) && !used.contains($0) }
    let isDaily = has(.steps, .sleep, .water, .stand)
    if isDaily, timing == nil { return nil }

    let labels = names.indices.filter { Self.labels.contains(names[$0]) }
    let rows = try body(of: file)
    while !labels.isEmpty, let row = try rows.nextRow(below: self)?.cells {
      let sport = labels.first { index in
        guard fits(row) else { return false }
        return (named.contains(index) ? WorkoutKind(sport: row[index]) : WorkoutKind(title: row[index]))
          != nil
      }
      if let sport { return sport }
    }
    return !isDaily && has(.distance, .cycling) ? timing : nil
  }
}

import TallybookLog

/// Searches a log by time, even if some events were recorded while the clock was wrong.
extension LogState {
  /// The last event that had been recorded by `time`, or 0. `clock` is the time now.
  func lastEvent(recordedBy time: Timestamp, clock: Timestamp) throws -> Int {
    let head = try head
    let position =
      try head.firstSetback == nil
      ? bisect(at: time, through: head.position) : bestCut(at: time, through: head.position, clock: clock)
    return try passingWrongTimes(after: position, through: head.position, upTo: time, clock: clock)
  }

  private func bisect(at time: Timestamp, through last: Int) throws -> Int {
    var (position, later) = (0, last + 1)
    while later - position > 1 {
      let middle = (position + later) / 2
      if try record(.event(middle)).recordedAt <= time { position = middle } else { later = middle }
    }
    return position
  }

  /// The last cut that leaves the fewest clock readings on the wrong side of `time`, so that a wrong reading is
  /// outvoted by its neighbours. Readings far ahead of `clock` do not count against a cut.
  private func bestCut(at time: Timestamp, through last: Int, clock: Timestamp) throws -> Int {
    var (score, best) = (0, (score: 0, position: 0))
    var reading: Timestamp?
    try scan(from: 1, through: last, onAllCores: true) { record, _ in
      let isBefore = record.recordedAt <= time
      if record.recordedAt != reading {
        score += isBefore ? 1 : record.recordedAt.isFarAhead(of: clock) ? 0 : -1
        reading = record.recordedAt
      }
      if isBefore, score >= best.score { best = (score, record.position) }
      return true
    }
    return best.position
  }

  /// Once version 1.0 had read a time far in the future, it kept recording that time. If the events after `position`
  /// share such a time, their `at` is the best estimate of when they were recorded.
  private func passingWrongTimes(
    after position: Int, through last: Int, upTo time: Timestamp, clock: Timestamp
  )
    throws -> Int
  {
    guard position < last else { return position }
    let shared = try record(.event(position + 1)).recordedAt
    var (reached, isPast) = (position, false)
    var next: Timestamp?
    try scan(from: position + 1, through: last) { record, _ in
      guard record.recordedAt == shared else {
        next = record.recordedAt
        return false
      }
      if record.at > time, shared.isFarAhead(of: record.at) { isPast = true }
      if record.at <= time, !isPast { reached = record.position }
      return true
    }
    guard shared.isFarAhead(of: next ?? clock) else { return position }
    return next == nil && time >= clock ? last : reached
  }
}

import Tallybook

/// A lap of a TCX activity: the totals that the device wrote, and the points that stand in for missing ones.
struct Lap {
  var start: WrittenTime?
  var seconds: Double?
  var meters: Double?
  var kcal: Double?
  var points: [TrackPoint] = []

  /// Clears each impossible total, and returns their names.
  mutating func dropAbsurdTotals() -> [String] {
    var dropped: [String] = []
    func drop(_ value: inout Double?, _ name: String, unless isPossible: (Double) -> Bool) {
      guard value.map(isPossible) == false else { return }
      dropped.append(name)
      value = nil
    }
    drop(&seconds, "time", unless: RecordedWorkout.isPossible(seconds:))
    let duration = duration
    drop(&meters, "distance") { RecordedWorkout.isPossible(meters: $0, in: duration) }
    drop(&kcal, "energy") { RecordedWorkout.isPossible(kcal: $0, in: duration) }
    return dropped
  }

  var duration: Double { seconds.flatMap { $0 > 0 ? $0 : nil } ?? TrackSummary(points).seconds }

  /// The lap's distance. The device's odometer, which counts from the start of the activity, is preferred to
  /// positions.
  func length(after earlier: Double) -> Double {
    // If earlier laps have a distance, 0 means a rest.
    if let meters, meters > 0 || earlier > 0 && seconds ?? 0 > 0 { return meters }
    let readings = points.compactMap(\.odometer).filter {
      RecordedWorkout.isPossible(meters: $0 - earlier, in: (seconds ?? 0) + span)
    }
    return readings.last.flatMap { $0 > earlier ? $0 - earlier : nil } ?? TrackSummary(points).meters
  }

  /// What was recorded after the lap's totals were written, as when a device dies before its last lap ends.
  ///
  /// A pause also makes points outlast the lap's time, so these must go beyond its distance as well.
  func overrun(after earlier: Double) -> TrackSummary? {
    guard let start = start ?? points.first?.time, let seconds, seconds > 0, let meters, meters > 0 else {
      return nil
    }
    let hasOdometer = points.contains { $0.odometer ?? 0 > 0 }
    let points = hasOdometer ? points.map { TrackPoint(time: $0.time, odometer: $0.odometer) } : points
    var covered = 0.0
    let end = points.indices.first { index in
      let step = index > 0 ? points[index - 1].meters(to: points[index]) ?? 0 : 0
      covered = hasOdometer ? (points[index].odometer ?? 0) - earlier : covered + step
      return covered > meters && points[index].time?.seconds(since: start) ?? 0 > seconds
    }
    guard let end else { return nil }
    var finish = points[max(0, end - 1)]
    if hasOdometer { finish.odometer = earlier + meters }
    if finish.time?.seconds(since: start) ?? 0 < seconds || end == 0 {
      finish.time = WrittenTime(clock: start.moment().adding(seconds: Int(seconds)), offsetMinutes: 0)
    }
    let rest = TrackSummary([finish] + points[end...])
    // Positions add up to a little more than a device measures.
    return rest.meters > (hasOdometer ? 25 : max(100, meters / 10)) ? rest : nil
  }

  private var span: Double {
    let timed = points.filter { $0.time != nil }
    return timed.first.flatMap { timed.last.flatMap($0.seconds(to:)) } ?? 0
  }
}

import Tallybook

/// The time and distance of the track points that belong to one workout.
struct TrackSummary {
  /// After a longer pause, in seconds, another workout begins.
  static let longestPause = 2 * 3600.0
  /// Staying within this distance for this long counts as a rest.
  private static let rest = (meters: 25.0, seconds: 120.0)
  /// A workout that stays within this many metres of its start, as on a court, has no rests deducted.
  private static let oneSpot = 200.0

  private(set) var meters = 0.0
  private(set) var first: WrittenTime?
  private(set) var last: WrittenTime?
  private(set) var origin: Position?
  private(set) var destination: Position?
  private var recordedSeconds = 0.0
  private var restingSeconds = 0.0
  private var hasTravelled = false

  /// The time without pauses and rests.
  var seconds: Double {
    guard let first, let last else { return 0 }
    return min(last.seconds(since: first), recordedSeconds - (hasTravelled ? restingSeconds : 0))
  }

  /// Adds another summary's totals. The gap between the two adds no time or distance.
  mutating func merge(_ other: TrackSummary) {
    meters += other.meters
    recordedSeconds += other.recordedSeconds
    restingSeconds += other.restingSeconds
    hasTravelled = hasTravelled || other.hasTravelled
    for time in [other.first, other.last] { extend(to: time) }
    (origin, destination) = (origin ?? other.origin, other.destination ?? destination)
  }

  /// A summary for each workout in a segment. A pause of hours splits the segment.
  static func all(in recorded: [TrackPoint]) -> [TrackSummary] {
    let pace = Pace(of: recorded)
    var points = pace.removingSpikes(from: recorded)[...]
    points.removeFirst(pace.staleFixes(atStartOf: points))
    var summaries: [TrackSummary] = []
    while !points.isEmpty { summaries.append(TrackSummary(taking: &points, at: pace)) }
    // A point with a very wrong time forms a summary of its own, which is dropped.
    return summaries.contains { $0.seconds > 0 }
      ? summaries.filter { $0.seconds > 0 } : Array(summaries.prefix(1))
  }

  private mutating func extend(to time: WrittenTime?) {
    guard let time else { return }
    if first.map({ time.moment() < $0.moment() }) ?? true { first = time }
    if last.map({ time.moment() > $0.moment() }) ?? true { last = time }
  }
}

extension TrackSummary {
  /// Summarizes all the points as one workout, however long its pauses are.
  init(_ points: [TrackPoint]) {
    for part in Self.all(in: points) { merge(part) }
  }

  /// Takes points from the front, up to a pause that ends the workout.
  private init(taking points: inout ArraySlice<TrackPoint>, at pace: Pace) {
    var (start, fix, timed): (TrackPoint?, TrackPoint?, TrackPoint?)
    var stay: (at: TrackPoint, since: Double, until: Double)?
    func endStay() {
      if let stay, stay.until - stay.since >= Self.rest.seconds { restingSeconds += stay.until - stay.since }
    }
    while let point = points.first {
      if let seconds = timed?.seconds(to: point) {
        let isPause = pace.isPause(seconds: seconds, meters: fix?.meters(to: point))
        if isPause, seconds > Self.longestPause { break }
        if !isPause { recordedSeconds += seconds }
      }
      points.removeFirst()
      extend(to: point.time)
      if point.time != nil { timed = point }
      guard point.isLocated else { continue }

      meters += fix.map { pace.metersCovered(from: $0, to: point) } ?? 0
      (start, fix) = (start ?? point, point)
      (origin, destination) = (origin ?? point.position, point.position ?? destination)
      hasTravelled = hasTravelled || meters > Self.oneSpot && start?.meters(to: point) ?? 0 > Self.oneSpot
      if let away = stay?.at.meters(to: point), away <= Self.rest.meters {
        stay?.until = recordedSeconds
      } else {
        endStay()
        stay = (point, recordedSeconds, recordedSeconds)
      }
    }
    endStay()
  }
}

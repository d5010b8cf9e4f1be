/// A segment's typical pace, against which each step is judged.
struct Pace {
  /// Metres per second that no workout reaches.
  static let topSpeed = 70.0
  /// Slower than this, in metres per second, is standing still.
  private static let crawl = 0.3
  /// The position error, in metres, that is tolerated in a fix.
  private static let drift = 100.0
  /// A spike also jumps back, so it can be detected at a smaller distance than `drift`.
  private static let smallestSpike = 30.0
  private static let longestSpike = 30

  /// A step that takes longer than this is a gap in the recording.
  private let longestStep: Double
  private let usualSpeed: Double
  private let usualMeters: Double

  init(of points: [TrackPoint]) {
    let timed = points.filter { $0.time != nil }
    let located = points.filter(\.isLocated)
    let intervals = zip(timed, timed.dropFirst()).compactMap { $0.seconds(to: $1) }
    let longestStep = max(60, 5 * intervals.filter { $0 > 0 }.median)
    let speeds = zip(located, located.dropFirst()).compactMap { from, to -> Double? in
      guard let seconds = from.seconds(to: to), seconds > 0, seconds <= longestStep else { return nil }
      return from.meters(to: to).map { $0 / seconds }
    }
    self.longestStep = longestStep
    usualSpeed = speeds.filter { (Self.crawl...Self.topSpeed).contains($0) }.median
    usualMeters = zip(located, located.dropFirst()).compactMap { $0.meters(to: $1) }.median
  }

  /// A gap is not a pause if movement continued at about the usual speed, as through a tunnel.
  func isPause(seconds: Double, meters: Double?) -> Bool {
    let speed = (meters ?? 0) / seconds
    if seconds > TrackSummary.longestPause, speed < Self.crawl { return true }
    return seconds > longestStep && !(usualSpeed / 3 < speed && speed < usualSpeed * 3)
  }

  /// How many of the first fixes are left over from before the start: a few at one spot, and then a gap
  /// that ends elsewhere.
  func staleFixes(atStartOf points: ArraySlice<TrackPoint>) -> Int {
    guard let first = points.first else { return 0 }
    let count = points.prefix {
      first.meters(to: $0) ?? 0 <= Self.smallestSpike && first.seconds(to: $0) ?? 0 <= 60
    }.count
    guard points.count >= count + 2 else { return 0 }
    let (last, next) = (points[points.startIndex + count - 1], points[points.startIndex + count])
    return last.seconds(to: next) ?? 0 > longestStep && last.meters(to: next) ?? 0 > Self.drift ? count : 0
  }

  /// The length of a step; 0 if it is impossible, or was made in a vehicle during a pause.
  func metersCovered(from: TrackPoint, to: TrackPoint) -> Double {
    guard let meters = from.meters(to: to), isPossible(from, to, slack: Self.drift) else { return 0 }
    guard let seconds = from.seconds(to: to), seconds > longestStep else { return meters }
    return meters > max(Self.drift, 3 * usualSpeed * seconds) ? 0 : meters
  }

  /// The points, with the location cleared from those that jump off the track and back.
  func removingSpikes(from points: [TrackPoint]) -> [TrackPoint] {
    var points = points
    var kept: [Int] = []
    var rest = points.indices.filter { points[$0].isLocated }[...]
    func leaps(_ from: Int, _ to: Int) -> Bool {
      !isPossible(points[from], points[to], slack: Self.smallestSpike)
    }
    func meters(_ from: Int, _ to: Int) -> Double { points[from].meters(to: points[to]) ?? 0 }
    func drop(_ index: Int) { points[index] = TrackPoint(time: points[index].time) }
    while let next = rest.popFirst() {
      if let last = kept.last, leaps(last, next) {
        let ahead = [next] + rest.prefix(Self.longestSpike)
        let back = ahead.indices.dropFirst().first { place in
          let (away, home) = (ahead[place - 1], ahead[place])
          return !leaps(last, home) && 2 * meters(last, home) < meters(last, away) + meters(away, home)
            && 2 * meters(away, home) > meters(last, next)
        }
        if let back {
          ahead[..<back].forEach(drop)
          rest = rest.dropFirst(back - 1)
          continue
        }
        // The jump away from the track may have looked plausible if it took long enough.
        if let before = kept.dropLast().last, 2 * meters(before, next) < meters(before, last) {
          drop(kept.removeLast())
        }
      }
      kept.append(next)
    }
    return points
  }

  private func isPossible(_ from: TrackPoint, _ to: TrackPoint, slack: Double) -> Bool {
    let fastest = min(Self.topSpeed, max(12, 8 * usualSpeed))
    let reach = from.seconds(to: to).map { $0 * fastest } ?? 1000 + 20 * usualMeters
    return from.meters(to: to) ?? 0 <= reach + slack
  }
}

extension [Double] {
  /// The lower median; 0 if the array is empty.
  fileprivate var median: Double { isEmpty ? 0 : sorted()[(count - 1) / 2] }
}

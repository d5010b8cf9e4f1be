import TallybookFeatureKit

/// A user's order of sources, which decides whose samples count where several sources overlap.
struct SourceRanking: Row, Equatable {
  /// The sources that the user has ranked, the highest first.
  var chosen: [String] = []

  /// A lower tier takes precedence. Sources in the same tier are ordered by name.
  func tier(of source: String) -> Int {
    let device = DeviceKind(source: source)
    return chosen.firstIndex(of: source) ?? chosen.firstIndex(of: device?.rawValue ?? source)
      ?? chosen.count + (device == .watch ? 0 : device == .phone ? 1 : 2)
  }
}

extension DaySamples {
  /// The total for each local day, in thousandths. Each sample counts in proportion to the part of its time
  /// that no higher-ranked source covers.
  func merged(by ranking: SourceRanking) -> [LocalDate: Int] {
    var bySource = [[Piece]](repeating: [], count: sources.count)
    for piece in livePieces { bySource[piece.reading.source].append(piece) }
    let ranks = sources.map { (ranking.tier(of: $0), $0) }
    let order = sources.indices.sorted { ranks[$0] < ranks[$1] }

    var cover = CoveredTime()
    var millionths: [LocalDate: Int] = [:]
    for source in order {
      for piece in bySource[source] { millionths[piece.date, default: 0] += piece.millionths(outside: cover) }
      if source != order.last { cover.add(bySource[source].map(\.span)) }
    }
    return millionths.mapValues { ($0 + 500) / 1000 }
  }
}

extension DaySamples.Piece {
  /// The piece's share of its sample's value, without the covered time. Millionths keep the rounding error
  /// small enough that three thirds add up to a whole.
  fileprivate func millionths(outside cover: CoveredTime) -> Int {
    let whole = reading.thousandths * 1000
    let duration = reading.end - reading.start
    guard duration > 0 else { return cover.holds(reading.start) ? 0 : whole }
    let free = span.count - cover.length(within: span)
    return free == duration ? whole : duration.dividingFullWidth(whole.multipliedFullWidth(by: free)).quotient
  }
}

/// The time that the samples of higher-ranked sources cover.
private struct CoveredTime {
  /// Sorted, and not overlapping.
  private var spans: [Range<Int>] = []
  /// The times of the samples that have no duration.
  private var instants: Set<Int> = []

  mutating func add(_ new: [Range<Int>]) {
    instants.formUnion(new.lazy.filter(\.isEmpty).map(\.lowerBound))
    let all = (spans + new.filter { !$0.isEmpty }).sorted { $0.lowerBound < $1.lowerBound }
    spans = []
    for span in all {
      if let last = spans.last, span.lowerBound <= last.upperBound {
        spans[spans.count - 1] = last.extended(over: span)
      } else {
        spans.append(span)
      }
    }
  }

  func holds(_ instant: Int) -> Bool {
    instants.contains(instant) || length(within: instant..<instant + 1) > 0
  }

  func length(within window: Range<Int>) -> Int {
    spans[spans.partitionPoint { $0.upperBound > window.lowerBound }...]
      .prefix { $0.lowerBound < window.upperBound }
      .reduce(0) { $0 + $1.clamped(to: window).count }
  }
}

extension Range<Int> {
  /// The union of this range and another that begins within it.
  fileprivate func extended(over other: Range<Int>) -> Range<Int> {
    lowerBound..<Swift.max(upperBound, other.upperBound)
  }
}

extension Array {
  /// The index of the first element that passes a test, by binary search. All later elements must pass too.
  func partitionPoint(_ passes: (Element) -> Bool) -> Int {
    var (low, high) = (0, count)
    while low < high {
      let middle = (low + high) / 2
      if passes(self[middle]) { high = middle } else { low = middle + 1 }
    }
    return low
  }
}

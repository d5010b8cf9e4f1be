import TallybookFeatureKit

extension Zone {
  /// Where the local days of some samples begin, so that the fold needs no time zone.
  func days(of samples: [HealthSample]) -> [LocalDayStart] {
    samples.reduce(into: LocalDays(in: self)) { $0.include($1) }.inOrder
  }
}

/// Collects the days that samples touch.
private struct LocalDays {
  private let zone: Zone
  private var starts: [LocalDate: Timestamp] = [:]
  /// The day that the latest lookup found. Most samples are on the same day as the previous sample.
  private var recent: Range<Timestamp>?

  init(in zone: Zone) { self.zone = zone }

  var inOrder: [LocalDayStart] {
    starts.sorted { $0.key < $1.key }.map { LocalDayStart(date: $0, start: $1) }
  }

  mutating func include(_ sample: HealthSample) {
    if let recent, recent.contains(sample.start), recent.contains(sample.end) { return }
    var date = zone.date(at: sample.start)
    var start = firstMoment(of: date)
    repeat {
      starts[date] = start
      date = date.advanced(by: 1)
      let next = max(start, firstMoment(of: date))
      recent = start..<next
      start = next
    } while start <= sample.end
  }

  private func firstMoment(of date: LocalDate) -> Timestamp {
    let midnight = Timestamp(milliseconds: date.ordinal * Timestamp.millisecondsPerDay)
    let usual = midnight.adding(seconds: -zone.offsetSeconds(at: midnight))
    if zone.date(at: usual) == date, zone.date(at: usual.adding(milliseconds: -1)) < date { return usual }
    // The clocks change near this midnight, so the midnight may not exist.
    var (before, within) = (midnight.adding(days: -1), midnight.adding(days: 1))
    while within.milliseconds(since: before) > 1 {
      let middle = before.adding(milliseconds: within.milliseconds(since: before) / 2)
      if zone.date(at: middle) < date { before = middle } else { within = middle }
    }
    return within
  }
}

extension HealthSample {
  func reading(from source: Int) -> DaySamples.Reading {
    let (start, end) = (start.milliseconds, end.milliseconds)
    let thousandths = metric == .sleep ? (end - start + 30) / 60 : value?.thousandths ?? 0
    return DaySamples.Reading(source: source, start: start, end: end, thousandths: thousandths)
  }

  /// Cuts the sample at each local and each UTC midnight. `days` must hold every local day that the sample
  /// touches.
  func cut(along days: [LocalDayStart], piece: (DaySamples.Address, Range<Int>, LocalDate) throws -> Void)
    rethrows
  {
    func day(at time: Int) -> Int { max(0, days.partitionPoint { $0.start.milliseconds > time } - 1) }
    var from = start.milliseconds
    repeat {
      let address = DaySamples.Address(metric, at: from)
      let today = day(at: metric == .sleep ? end.milliseconds : from)
      let midnight = today + 1 < days.count ? days[today + 1].start.milliseconds : .max
      let to = min(end.milliseconds, address.end, midnight)
      try piece(address, from..<to, days[today].date)
      from = to
    } while from < end.milliseconds
  }
}

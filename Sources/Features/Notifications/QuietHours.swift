import TallybookFeatureKit

extension QuietHours {
  /// The end of the quiet hours that cover `time`; nil if `time` is outside quiet hours.
  func end(covering time: Timestamp, in zone: Zone) -> Timestamp? {
    let local = zone.local(time)
    let clock = local.hour * 60 + local.minute
    func minutes(from start: Int, to end: Int) -> Int { (end - start + 1440) % 1440 }
    guard minutes(from: from.minutes, to: clock) < minutes(from: from.minutes, to: until.minutes) else {
      return nil
    }
    let end = time.adding(
      minutes: minutes(from: clock, to: until.minutes),
      milliseconds: -((time.milliseconds % 60_000 + 60_000) % 60_000))
    // The clocks may change before the end. If they skip the end time, the end moves later by the skipped
    // amount.
    let shifted = end.adding(seconds: zone.offsetSeconds(at: time) - zone.offsetSeconds(at: end))
    return zone.offsetSeconds(at: shifted) == zone.offsetSeconds(at: end) ? shifted : end
  }
}

import Tallybook

/// What a device recorded at one moment. Any part may be missing.
struct TrackPoint {
  var time: WrittenTime?
  /// Devices without a fix write 0,0, which is dropped here.
  var position: Position? {
    didSet { if position?.latitude == 0, position?.longitude == 0 { position = nil } }
  }
  /// The metres since the start, as the device measured them.
  var odometer: Double?

  var isLocated: Bool { position != nil || odometer != nil }

  func seconds(to other: TrackPoint) -> Double? {
    time.flatMap { time in other.time.map { abs($0.seconds(since: time)) } }
  }

  func meters(to other: TrackPoint) -> Double? {
    position.flatMap { other.position.map($0.meters(to:)) }
      ?? odometer.flatMap { start in other.odometer.map { abs($0 - start) } }
  }
}

extension WrittenTime {
  /// A time in GPX or TCX. These are in UTC, even without a `Z`, which tells nothing of the local day.
  init(recorded text: String?) throws {
    try self.init(field: text, "time")
    offsetMinutes = offsetMinutes ?? 0
  }

  func seconds(since other: WrittenTime) -> Double {
    Double(moment().milliseconds(since: other.moment())) / 1000
  }
}

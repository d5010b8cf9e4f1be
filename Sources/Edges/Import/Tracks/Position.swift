import Foundation

/// A point on the Earth, in degrees.
struct Position: Equatable, Sendable {
  let latitude: Double
  let longitude: Double

  init(latitude: Double, longitude: Double) throws {
    guard abs(latitude) <= 90, abs(longitude) <= 180 else {
      throw RowError("Latitude \(latitude), longitude \(longitude) is no place on Earth.")
    }
    (self.latitude, self.longitude) = (latitude, longitude)
  }

  /// By the haversine formula, on a sphere of the Earth's mean radius.
  func meters(to other: Position) -> Double {
    let radians = Double.pi / 180
    let haversine = { (degrees: Double) in pow(sin(degrees * radians / 2), 2) }
    let sum =
      haversine(other.latitude - latitude)
      + cos(latitude * radians) * cos(other.latitude * radians) * haversine(other.longitude - longitude)
    return 2 * 6_371_008.8 * asin(min(1, sum).squareRoot())
  }
}

extension Position {
  /// Nil unless both are numbers, and a place on Earth.
  init?(latitude: String?, longitude: String?) {
    try? self.init(
      latitude: Double(field: latitude, "latitude"), longitude: Double(field: longitude, "longitude"))
  }
}

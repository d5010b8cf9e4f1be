import Foundation
import Tallybook

/// The centroid of a GeoJSON geometry: of its areas if it has any, or else of its lines, or else of its points.
struct Centroid {
  /// Degrees from the first position, which keeps precision and keeps a shape whole across the date line.
  private typealias Offset = SIMD2<Double>

  private var origin: Position?
  /// For points, lines and areas.
  private var sums = Array(repeating: (weight: 0.0, moment: Offset.zero), count: 3)

  init(of geometry: JSON) throws { try add(geometry) }

  var position: Position? {
    get throws {
      guard let origin, let sum = sums.last(where: { $0.weight > 1e-18 }) else { return nil }
      let centre = sum.moment / sum.weight
      guard centre != .zero else { return origin }
      let round = { (degrees: Double) in (degrees * 1e7).rounded() / 1e7 }
      return try Position(
        latitude: round(origin.latitude + centre.y),
        longitude: round(remainder(origin.longitude + centre.x, 360)))
    }
  }

  private mutating func add(_ geometry: JSON) throws {
    let coordinates = geometry[loosely: "coordinates"]
    let type = geometry[loosely: "type"]?.string ?? ""
    switch type.folded {
    case "point": if coordinates != [] { add(point: try offset(coordinates)) }
    case "multipoint": for point in try list(coordinates) { add(point: try offset(point)) }
    case "linestring": add(line: try offsets(coordinates))
    case "multilinestring": for line in try list(coordinates) { add(line: try offsets(line)) }
    case "polygon": try add(polygon: coordinates)
    case "multipolygon": for polygon in try list(coordinates) { try add(polygon: polygon) }
    case "geometrycollection": for part in try list(geometry[loosely: "geometries"]) { try add(part) }
    default: throw RowError("\(type.quoted) is no type of geometry.")
    }
  }

  private mutating func add(point: Offset) { add(0, weight: 1, at: point) }

  private mutating func add(line: [Offset]) {
    line.first.map { add(point: $0) }
    let narrowing = cos((origin?.latitude ?? 0) * .pi / 180)
    for (from, to) in zip(line, line.dropFirst()) {
      add(1, weight: hypot((to.x - from.x) * narrowing, to.y - from.y), at: (from + to) / 2)
    }
  }

  /// The first ring is the outline and the others are holes, whichever way they wind.
  private mutating func add(polygon: JSON?) throws {
    for (index, coordinates) in try list(polygon).enumerated() {
      let ring = try offsets(coordinates)
      add(line: ring)
      let triangles = zip(ring, ring.dropFirst() + ring.prefix(1)).map(Self.triangle)
      let sign: Double = (triangles.map(\.area).reduce(0, +) < 0) == (index == 0) ? -1 : 1
      for triangle in triangles { add(2, weight: sign * triangle.area, at: triangle.centre) }
    }
  }

  /// The triangle between an edge and the origin, with twice its signed area.
  private static func triangle(_ from: Offset, _ to: Offset) -> (area: Double, centre: Offset) {
    (from.x * to.y - to.x * from.y, (from + to) / 3)
  }

  private mutating func add(_ dimension: Int, weight: Double, at centre: Offset) {
    sums[dimension].weight += weight
    sums[dimension].moment += weight * centre
  }

  private func list(_ value: JSON?) throws -> [JSON] {
    guard let elements = value?.elements else {
      throw RowError("Its coordinates do not fit its type of geometry.")
    }
    return elements
  }

  private mutating func offsets(_ value: JSON?) throws -> [Offset] { try list(value).map { try offset($0) } }

  private mutating func offset(_ value: JSON?) throws -> Offset {
    let numbers = try list(value).map(\.spelling)
    let position = try Position(
      latitude: Double(field: numbers.dropFirst().first ?? nil, "latitude"),
      longitude: Double(field: numbers.first ?? nil, "longitude"))
    let origin = origin ?? position
    self.origin = origin
    return Offset(remainder(position.longitude - origin.longitude, 360), position.latitude - origin.latitude)
  }
}

import Foundation
import Tallybook

extension Simulation {
  func changePlace() throws {
    let (lat, lon) = somePoint()
    guard let index = recent(of: model.places.indices, last: 5), random.chance(40) else {
      let command = AddPlace(place: PlaceID(index: model.places.count), category: "park", lat: lat, lon: lon)
      let caller = mostlyTheOperator()
      let isMuted = caller.user.map { model.isMuted($0, at: book.now) } ?? false
      if try accepts(command, as: caller, forbidden: isMuted) { model.places.append((lat, lon)) }
      return
    }
    let (place, moves) = (PlaceID(index: index), random.chance(60))
    let command: any BookCommand =
      moves ? UpdatePlace(place: place, lat: lat, lon: lon) : RemovePlace(place: place)
    if try acceptsFromStaff(command, notFound: model.places[index] == nil) {
      model.places[index] = moves ? (lat, lon) : nil
    }
  }

  func comparePlaces() throws {
    try ensure(book.query(PlacesQuery()).total, is: model.places.count { $0 != nil })
    let (centre, radius) = (somePoint(), random.pick([50_000, 300_000, 12_000_000]))
    let distances = model.places.map { $0.map { Self.meters(from: centre, to: $0) } ?? .infinity }
    // A place on the very edge may fall either way.
    func isClear(_ place: Int) -> Bool { abs(distances[place] - Double(radius)) > 1 }
    let query = PlacesNearQuery(lat: centre.lat, lon: centre.lon, meters: .init(radius), limit: 1000)
    let found = try book.query(query).items.map(\.place.index).filter(isClear)
    try ensure(
      found.sorted(), is: distances.indices.filter { isClear($0) && distances[$0] < Double(radius) },
      "\(query)")
    try ensure(
      zip(found, found.dropFirst()).allSatisfy { distances[$0] < distances[$1] + 1 },
      "\(query) is out of order")
  }

  /// Near the date line, on the equator or by the pole.
  private func somePoint() -> (lat: Double, lon: Double) {
    (
      random.pick([-1, 88]) + Double(random.int(0...200)) / 100,
      random.pick([-180, 178]) + Double(random.int(0...200)) / 100
    )
  }

  /// By the chord through the Earth.
  private static func meters(from one: (lat: Double, lon: Double), to other: (lat: Double, lon: Double))
    -> Double
  {
    let ends = [one, other].map { point -> SIMD3<Double> in
      let (lat, lon) = (point.lat * .pi / 180, point.lon * .pi / 180)
      return SIMD3(cos(lat) * cos(lon), cos(lat) * sin(lon), sin(lat))
    }
    let chord = ends[0] - ends[1]
    return 2 * 6_371_008.8 * asin(min(1, (chord * chord).sum().squareRoot() / 2))
  }
}

import TallybookFeatureKit

extension PlacesNearQuery {
  /// Any user may ask this query.
  public static let access = Access.users

  /// Lists the places, the nearest first.
  public func answer(in context: Context) throws -> ResultPage<NearbyPlace> {
    let circle = Circle(centre: Coordinate(lat: lat, lon: lon), radius: meters)
    let searches = try PlaceSearch.plan(circle, category: category, search: search, in: context.places)
    let start = try after.map { try $0.key() as Pair<Amount, PlaceID> }
    let limit = limit ?? 20
    var nearest = Nearest(wanted: limit + 1, after: start.map { ($0.first, $0.second) })
    for search in searches { try nearest.visit(.world, in: search) }
    func item(_ found: Nearest.Found) throws -> NearbyPlace {
      let place = try context.places.existing(found.id)
      return NearbyPlace(
        place: place.place, name: place.name, category: place.category, lat: place.lat, lon: place.lon,
        address: place.address, meters: found.meters)
    }
    let page = try ResultPage(
      of: nearest.found, by: { Pair($0.meters, $0.id) }, after: after, limit: limit, item: item)
    let isWhole = start == nil && page.next == nil
    return ResultPage(
      items: page.items, total: isWhole ? page.items.count : try searches.reduce(0) { try $0 + $1.count() },
      next: page.next)
  }
}

private struct Circle: Region {
  let centre: Coordinate
  let radius: Amount

  /// Rounded to the millimetre, so that a cursor can hold the distance.
  func distance(to point: Coordinate) -> Amount {
    Amount(thousandths: Int((centre.meters(to: point) * 1000).rounded()))
  }

  func contains(_ point: Coordinate) -> Bool { distance(to: point) <= radius }
  func contains(_ box: Box) -> Bool { box.mostMeters(from: centre) <= radius.double }
  func overlaps(_ box: Box) -> Bool { box.leastMeters(from: centre) <= radius.double }
}

/// Finds the nearest places after a cursor. Visits near cells first, and skips cells that cannot hold a nearer place.
private struct Nearest {
  typealias Found = (meters: Amount, id: PlaceID)

  let wanted: Int
  let after: Found?
  /// The nearest places so far, in order.
  var found: [Found] = []

  mutating func visit(_ cell: Cell, in search: PlaceSearch<Circle>) throws {
    let centre = search.region.centre
    guard let parts = try search.parts(of: cell) else {
      let new = try search.matches(in: cell).map { (meters: search.region.distance(to: $1), id: $0.third) }
      found += new.filter { place in after.map { place > $0 } ?? true }
      found.sort(by: <)
      return found.removeLast(max(0, found.count - wanted))
    }
    for (least, part) in parts.map({ ($0.box.leastMeters(from: centre), $0) }).sorted(by: { $0.0 < $1.0 }) {
      if found.count == wanted, least > found[wanted - 1].meters.double { return }
      if let after, part.box.mostMeters(from: centre) < after.meters.double { continue }
      try visit(part, in: search)
    }
  }
}

extension Amount {
  fileprivate var double: Double { Double(thousandths) / 1000 }
}

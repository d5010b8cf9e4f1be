import TallybookFeatureKit

/// A part of the globe to search.
protocol Region {
  func contains(_ point: Coordinate) -> Bool
  /// Conservative: may return false for a box that is just inside the region.
  func contains(_ box: Box) -> Bool
  /// Conservative: may return true for a box that is just outside the region.
  func overlaps(_ box: Box) -> Bool
}

/// Searches one layer for the places in a region that match the category and terms, if given.
struct PlaceSearch<Area: Region> {
  /// Only the longest terms are looked up, since each lookup costs and one narrow term is enough.
  private static var mostLookups: Int { 4 }

  let region: Area
  private let places: Places
  private let layer: String
  /// The category's layer, against which each place is checked. Nil if that is the layer being searched.
  private var category: String?
  /// The terms to check for each place, since the layer does not guarantee them.
  private var terms: [String]
  /// The layers that other searches cover. This search skips their places.
  private var others: [String] = []

  /// Plans searches that together find each match once. They use either the category's layer or the keyword layers of
  /// one term, whichever is cheaper.
  static func plan(_ region: Area, category: String?, search: String?, in places: Places) throws -> [Self] {
    let terms = Set(KeywordIndex.words(in: search ?? "")).sorted { ($1.utf8.count, $0) < ($0.utf8.count, $1) }
    let base = Places.layer(for: category)
    var best = [Self(region: region, places: places, layer: base, terms: terms)]
    guard !terms.isEmpty else { return best }
    // Checking a place's text costs about as much as two lookups in a layer.
    var leastCost = try 2 * places.index.count(in: .world, base) + 1
    for term in terms.prefix(mostLookups) {
      guard let keywords = try places.keywords.keywords(for: term) else { continue }
      let sizes = try keywords.map { (try places.index.count(in: .world, Places.layer(ofKeyword: $0)), $0) }
        .sorted(by: >)
      let cost = sizes.enumerated().reduce(0) { $0 + ($1.offset + 1) * $1.element.0 }
      guard cost < leastCost else { continue }
      leastCost = cost
      let layers = sizes.map { Places.layer(ofKeyword: $0.1) }
      best = sizes.indices.map { number in
        Self(
          region: region, places: places, layer: layers[number], category: category == nil ? nil : base,
          terms: terms.filter { !sizes[number].1.holds($0) }, others: Array(layers[..<number]))
      }
    }
    return best
  }

  /// The children of a crowded cell that reach into the region; nil for a cell that is to be read whole.
  func parts(of cell: Cell) throws -> [Cell]? {
    try places.index.parts(of: cell, layer)?.filter { region.overlaps($0.box) }
  }

  /// The matching places of a cell, in the order of their keys.
  func matches(in cell: Cell) throws -> [(key: SpatialIndex.Key, value: Coordinate)] {
    try places.index.points(in: cell, layer).filter { try region.contains($0.value) && accepts($0.key) }
  }

  /// Counts the matches. If every place of the layer matches, only the cells on the region's edge are read.
  func count(in cell: Cell = .world) throws -> Int {
    if region.contains(cell.box) {
      return try terms.isEmpty && category == nil && others.isEmpty
        ? places.index.count(in: cell, layer) : places.index.count(in: cell, layer, where: accepts)
    }
    return try parts(of: cell)?.reduce(0) { try $0 + count(in: $1) } ?? matches(in: cell).count
  }

  private func accepts(_ key: SpatialIndex.Key) throws -> Bool {
    if let category, try !places.index.holds(key, category) { return false }
    return try !others.contains { try places.index.holds(key, $0) }
      && places.keywords.place(key.third, holds: terms)
  }
}

import TallybookFeatureKit

/// Every place, indexed by id, by location and by words.
struct Places: Projection {
  static let name = "places"
  static let version = 3

  private(set) var places: Table<PlaceID, MapPlace>
  private var removed: KeySet<PlaceID>
  private(set) var index: SpatialIndex
  private(set) var keywords: KeywordIndex

  init(_ tables: inout Tables) {
    places = tables.table("places")
    removed = tables.table("removed")
    index = SpatialIndex(&tables)
    keywords = KeywordIndex(&tables)
  }

  static func fold(_ on: Folds<Places>) {
    on(PlaceAdded.self) { places, event, _ in try places.put(event.place) }
    on(PlaceUpdated.self) { places, event, _ in
      try places.take(event.place.place)
      try places.put(event.place)
    }
    on(PlaceRemoved.self) { places, event, _ in
      try places.take(event.place)
      try places.removed.insert(event.place)
    }
  }

  /// The index's layer for a category, or for all places.
  static func layer(for category: String?) -> String { category.map { ":" + $0.searchable.boundedKey } ?? "" }

  /// The index's layer for the places that have a keyword.
  static func layer(ofKeyword keyword: String) -> String { "=" + keyword }

  func existing(_ id: PlaceID) throws -> MapPlace {
    guard let place = try places[id] else {
      throw Refusal.notFound("unknown_place", "There is no place '\(id)'.")
    }
    return place
  }

  /// Whether the id is or was in use.
  func knows(_ id: PlaceID) throws -> Bool { try places.contains(id) || removed.contains(id) }

  private mutating func put(_ place: MapPlace) throws {
    try places.put(place, at: place.place)
    for layer in place.layers { try index.insert(place.place, at: place.coordinate, layer) }
    let words = place.words
    try keywords.setWords(words, of: place.place)
    for keyword in KeywordIndex.keywords(of: words) {
      let layer = Self.layer(ofKeyword: keyword)
      if try index.count(in: .world, layer) == 0 { try keywords.setListed(true, keyword) }
      try index.insert(place.place, at: place.coordinate, layer)
    }
  }

  private mutating func take(_ id: PlaceID) throws {
    guard let place = try places.take(id) else { return }
    for layer in place.layers { try index.remove(id, at: place.coordinate, layer) }
    try keywords.setWords(nil, of: id)
    for keyword in KeywordIndex.keywords(of: place.words) {
      let layer = Self.layer(ofKeyword: keyword)
      try index.remove(id, at: place.coordinate, layer)
      if try index.count(in: .world, layer) == 0 { try keywords.setListed(false, keyword) }
    }
  }
}

extension MapPlace: @retroactive TableValue {
  fileprivate var coordinate: Coordinate { Coordinate(lat: lat, lon: lon) }
  fileprivate var layers: [String] { [Places.layer(for: nil), Places.layer(for: category)] }
  fileprivate var words: [String] { [name, category, address].compactMap { $0 }.flatMap(KeywordIndex.words) }
}

extension String {
  /// The same as `simplified`, but skips Unicode normalization for plain text.
  var searchable: String {
    let isPlain = utf8.allSatisfy { (0x20..<0x7f).contains($0) } && utf8.first != 0x20 && utf8.last != 0x20
    return isPlain ? lowercased() : simplified
  }
}

extension Context {
  var places: Places { view() }
}

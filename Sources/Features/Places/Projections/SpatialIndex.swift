import TallybookFeatureKit

/// Places in the order of their cells, in layers: one with all of them, and one for each category
/// and for each keyword.
///
/// Each crowded cell also has a count. A search descends only into crowded cells and reads any other cell in one short
/// scan, so the tree's depth follows the density of places.
struct SpatialIndex {
  /// The layer, the smallest cell and the place.
  typealias Key = Triple<String, Int, PlaceID>

  /// A cell with more places than this is crowded.
  private static let roomy = 32

  private var points: Table<Key, Coordinate>
  /// By layer, level and number.
  private var crowds: Table<Triple<String, Int, Int>, Int>

  init(_ tables: inout Tables) {
    points = tables.table("points")
    crowds = tables.table("crowds")
  }

  /// The number of places in a crowded cell; nil for any other.
  func crowd(in cell: Cell, _ layer: String) throws -> Int? {
    try crowds[Triple(layer, cell.level, cell.number)]
  }

  /// The children of a crowded cell; nil for a cell that should be read whole.
  func parts(of cell: Cell, _ layer: String) throws -> [Cell]? {
    try cell.level < Cell.deepestLevel && crowd(in: cell, layer) != nil ? cell.children : nil
  }

  func count(in cell: Cell, _ layer: String) throws -> Int {
    try crowd(in: cell, layer) ?? points.count(in: range(of: cell, layer))
  }

  func count(in cell: Cell, _ layer: String, where accepts: (Key) throws -> Bool) throws -> Int {
    var count = 0
    try points.scan(range(of: cell, layer)) { key, _ in
      if try accepts(key) { count += 1 }
      return true
    }
    return count
  }

  func points(in cell: Cell, _ layer: String) throws -> [(key: Key, value: Coordinate)] {
    try points.rows(in: range(of: cell, layer))
  }

  /// Whether `layer` also has the place that a key from another layer refers to.
  func holds(_ key: Key, _ layer: String) throws -> Bool {
    try points.contains(Triple(layer, key.second, key.third))
  }

  mutating func insert(_ id: PlaceID, at point: Coordinate, _ layer: String) throws {
    let path = Cell.path(to: point)
    try points.put(point, at: Triple(layer, path[Cell.deepestLevel].number, id))
    for cell in path {
      let count = try crowd(in: cell, layer).map { $0 + 1 } ?? points.count(in: range(of: cell, layer))
      guard count > Self.roomy else { return }
      try crowds.put(count, at: Triple(layer, cell.level, cell.number))
    }
  }

  mutating func remove(_ id: PlaceID, at point: Coordinate, _ layer: String) throws {
    let path = Cell.path(to: point)
    try points.remove(Triple(layer, path[Cell.deepestLevel].number, id))
    for cell in path {
      guard let count = try crowd(in: cell, layer).map({ $0 - 1 }) else { return }
      try crowds.put(count > Self.roomy ? count : nil, at: Triple(layer, cell.level, cell.number))
    }
  }

  private func range(of cell: Cell, _ layer: String) -> KeyRange<Key> {
    .under(layer, from: cell.leaves.lowerBound, through: cell.leaves.upperBound)
  }
}

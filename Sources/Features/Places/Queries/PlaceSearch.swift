import Foundation
import TallybookFeatureKit

/// A part of the globe to search.
protocol Region {
  func contains(_ point: Coordinate) -> Bool
  /// May say no where it is close.
  func contains(_ box: Box) -> Bool
  /// May say yes where it is close.
  func overlaps(_ box: Box) -> Bool
}

/// The places of a region that have a category and keywords, where those are given.
struct PlaceSearch<Area: Region> {
  let region: Area
  private let atlas: Atlas
  private let layer: String
  private let words: [Substring]

  init(_ region: Area, category: String?, search: String?, in atlas: Atlas) {
    self.region = region
    self.atlas = atlas
    layer = Atlas.layer(for: category)
    words = search?.searchable.split(whereSeparator: \.isWhitespace) ?? []
  }

  /// The children of a crowded cell that reach into the region; nil for a cell that is to be read whole.
  func parts(of cell: Cell) throws -> [Cell]? {
    try atlas.index.parts(of: cell, layer)?.filter { region.overlaps($0.box) }
  }

  /// In the order of their keys.
  func matches(in cell: Cell) throws -> [(key: SpatialIndex.Key, value: Coordinate)] {
    try atlas.index.points(in: cell, layer).filter { try region.contains($0.value) && hasWords($0.key.third) }
  }

  /// Without keywords, it reads only the cells on the region's edge.
  func count(in cell: Cell = .world) throws -> Int {
    if words.isEmpty, region.contains(cell.box) { return try atlas.index.count(in: cell, layer) }
    return try parts(of: cell)?.reduce(0) { try $0 + count(in: $1) } ?? matches(in: cell).count
  }

  private func hasWords(_ id: PlaceID) throws -> Bool {
    guard !words.isEmpty else { return true }
    let place = try atlas.existing(id)
    let text = [place.name, place.category, place.address].compactMap { $0 }.joined(separator: " ").searchable
    return words.allSatisfy { text.contains($0) }
  }
}

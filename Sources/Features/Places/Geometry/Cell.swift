/// A part of the map. The world is cut into 4 by 4 cells, and each cell is cut again, down to under a metre.
///
/// The smallest cells are numbered so that those within any larger cell have consecutive numbers.
struct Cell {
  static let deepestLevel = 13
  static let world = Cell(level: 0, column: 0, row: 0, number: 0)

  let level: Int
  private let column: Int
  private let row: Int
  /// The cell's number among the cells of its level.
  let number: Int

  /// The cells that hold a point, from the world down.
  static func path(to point: Coordinate) -> [Cell] {
    let side = 1 << (2 * deepestLevel)
    let column = min(side - 1, Int((point.lon + 180) / 360 * Double(side)))
    let row = min(side - 1, Int((point.lat + 90) / 180 * Double(side)))
    return (1...deepestLevel).reduce(into: [world]) { path, level in
      let shift = 2 * (deepestLevel - level)
      path.append(path[level - 1].child((row >> shift & 3) << 2 | column >> shift & 3))
    }
  }

  /// In the order of their numbers.
  var children: [Cell] { (0..<16).map(child) }

  /// The numbers of the smallest cells within this cell.
  var leaves: ClosedRange<Int> {
    let shift = 4 * (Self.deepestLevel - level)
    return (number << shift)...(((number + 1) << shift) - 1)
  }

  /// Slightly larger than the cell, to include the points that rounding has assigned to the cell.
  var box: Box {
    func stretch(_ index: Int, within limit: Double) -> ClosedRange<Double> {
      let size = 2 * limit / Double(1 << (2 * level))
      let start = Double(index) * size - limit
      return max(-limit, start - 1e-9)...min(limit, start + size + 1e-9)
    }
    return Box(lats: stretch(row, within: 90), lons: stretch(column, within: 180))
  }

  private func child(_ index: Int) -> Cell {
    Cell(
      level: level + 1, column: column << 2 | index & 3, row: row << 2 | index >> 2,
      number: number << 4 | index)
  }
}

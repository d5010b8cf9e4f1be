/// A set of stretches of the log. A stretch is 16 events, the fewest that can be checked against the tree.
package struct Stretches {
  static let length = 16
  /// The number of stretches in a page of the index, which has a bit for each.
  static let perPage = 64

  private var pages: [Int: Int] = [:]

  static func number(holding position: Int) -> Int { (position - 1) / length }

  mutating func insert(_ stretch: Int) {
    insert(1 &<< (stretch % Self.perPage), page: stretch / Self.perPage)
  }

  mutating func insert(_ bits: Int, page: Int) { pages[page, default: 0] |= bits }

  package func intersection(_ other: Stretches) -> Stretches {
    var common = Stretches()
    for (page, bits) in pages { common.pages[page] = other.pages[page].map { $0 & bits } }
    return common
  }

  /// The stretches' positions in order, with adjacent ranges merged.
  package var positions: [ClosedRange<Int>] {
    var ranges: [ClosedRange<Int>] = []
    for (page, bits) in pages.sorted(by: { $0.key < $1.key }) {
      for bit in 0..<Self.perPage where bits &>> bit & 1 == 1 {
        let before = (page * Self.perPage + bit) * Self.length
        let first = ranges.last?.upperBound == before ? ranges.removeLast().lowerBound : before + 1
        ranges.append(first...before + Self.length)
      }
    }
    return ranges
  }
}

import Foundation
import TallybookCoding

/// Orders keys as LMDB does: negative if the first comes first.
func compare(_ first: Bytes, _ second: Bytes) -> Int {
  guard let left = first.baseAddress, let right = second.baseAddress else {
    return first.count - second.count
  }
  let order = memcmp(left, right, min(first.count, second.count))
  return order != 0 ? Int(order) : first.count - second.count
}

/// Rows in key order, to which more can be added.
///
/// Sendable because the keys that it points to never change.
struct KeyOrder: @unchecked Sendable {
  fileprivate static let runLength = 32

  /// A row with the start of its key at hand, so that most comparisons touch no other memory.
  struct Item {
    fileprivate let start: KeyStart
    let row: MemRow

    init(_ row: MemRow) { (start, self.row) = (keyStart(row.key), row) }

    @inline(__always)
    fileprivate func order(to key: @autoclosure () -> Bytes, _ other: KeyStart) -> Int {
      if start.0 != other.0 { return start.0 < other.0 ? -1 : 1 }
      if start.1 != other.1 { return start.1 < other.1 ? -1 : 1 }
      if start.2 != other.2 { return start.2 < other.2 ? -1 : 1 }
      return compare(row.key, key())
    }
  }

  /// Items that lie in an arena.
  typealias Items = UnsafeBufferPointer<Item>

  /// The keys between two others. A bound that is nil is open.
  struct Bounds {
    var lower: Bytes
    var upper: Bytes?
    var includesLower = true
    var includesUpper = false

    fileprivate var limits: (lower: Limit, upper: Limit?) {
      (
        Limit(key: lower, start: keyStart(lower), isPassed: !includesLower),
        upper.map { Limit(key: $0, start: keyStart($0), isPassed: includesUpper) }
      )
    }
  }

  /// Neighbouring rows from one end of some bounds.
  struct Stretch: @unchecked Sendable {
    let items: ArraySlice<Item>
    let isLast: Bool

    func rest(of bounds: Bounds, _ descending: Bool) -> Bounds? {
      guard !isLast, let end = (descending ? items.first : items.last)?.row.key else { return nil }
      var rest = bounds
      if descending {
        (rest.upper, rest.includesUpper) = (end, false)
      } else {
        (rest.lower, rest.includesLower) = (end, false)
      }
      return rest
    }
  }

  /// Short sorted runs, one after another, so that a new key moves little memory; and the first item of each.
  private var runs: [[Item]] = []
  private var firsts: [Item] = []
  private(set) var count = 0

  /// Adds rows whose keys are not yet present.
  mutating func add(_ rows: some Collection<MemRow>) {
    count += rows.count
    guard rows.count > runs.count * Self.runLength / 8 else {
      for row in rows { insert(Item(row)) }
      return
    }
    var items = Array(runs.joined()) + rows.map(Item.init)
    items.sortByKey()
    runs = stride(from: 0, to: items.count, by: Self.runLength).map {
      Array(items[$0...].prefix(Self.runLength))
    }
    firsts = runs.map { $0[0] }
  }

  /// The first rows within the bounds, or with `descending` the last.
  func stretch(_ bounds: Bounds, _ descending: Bool) -> Stretch {
    guard !runs.isEmpty else { return Stretch(items: [], isLast: true) }
    let (lower, upper) = bounds.limits
    var run = max(
      0, (descending ? upper.map(firsts.count(before:)) ?? runs.count : firsts.count(before: lower)) - 1)
    var start = runs[run].count(before: lower)
    if !descending, start == runs[run].count, run < runs.count - 1 { (run, start) = (run + 1, 0) }
    let end = max(start, upper.map(runs[run].count(before:)) ?? runs[run].count)
    let isLast =
      start == end || (descending ? start > 0 || run == 0 : end < runs[run].count || run == runs.count - 1)
    return Stretch(items: start == end ? [] : runs[run][start..<end], isLast: isLast)
  }

  private mutating func insert(_ item: Item) {
    let bound = Limit(key: item.row.key, start: item.start, isPassed: false)
    let run = max(0, firsts.count(before: bound) - 1)
    runs[run].insert(item, at: runs[run].count(before: bound))
    firsts[run] = runs[run][0]
    guard runs[run].count == 2 * Self.runLength else { return }
    let second = Array(runs[run][Self.runLength...])
    runs[run].removeLast(Self.runLength)
    runs.insert(second, at: run + 1)
    firsts.insert(second[0], at: run + 1)
  }
}

extension KeyOrder.Stretch {
  /// The first of some sorted items within the bounds, or with `descending` the last.
  init(of sorted: KeyOrder.Items, _ bounds: KeyOrder.Bounds, _ descending: Bool) {
    let (lower, upper) = bounds.limits
    let start = sorted.count(before: lower)
    let within = sorted[start..<max(start, upper.map(sorted.count(before:)) ?? sorted.count)]
    let length = KeyOrder.runLength
    self.init(
      items: ArraySlice(descending ? within.suffix(length) : within.prefix(length)),
      isLast: within.count <= length)
  }
}

/// A place among sorted items: just before a key, or with `isPassed` just after it.
private struct Limit {
  let key: Bytes
  let start: KeyStart
  let isPassed: Bool
}

/// The first 24 bytes of a key, padded with zeros.
private typealias KeyStart = (UInt64, UInt64, UInt64)

@inline(__always)
private func keyStart(_ key: Bytes) -> KeyStart {
  @inline(__always)
  func word(_ offset: Int) -> UInt64 {
    let rest = key.count &- offset
    if rest >= 8 { return key.word(at: offset).bigEndian }
    if rest <= 0 { return 0 }
    let last =
      key.count >= 8 ? key.word(at: key.count - 8).bigEndian : key.reduce(0) { $0 &<< 8 | UInt64($1) }
    return last &<< UInt64(truncatingIfNeeded: 64 &- 8 &* rest)
  }
  return (word(0), word(8), word(16))
}

extension MutableCollection<KeyOrder.Item> where Self: RandomAccessCollection {
  /// The standard sort finds the runs that are in order already.
  mutating func sortByKey() { sort { $0.order(to: $1.row.key, $1.start) < 0 } }
}

extension RandomAccessCollection<KeyOrder.Item> where Index == Int {
  /// How many of the sorted items lie before a place.
  fileprivate func count(before bound: Limit) -> Int {
    var range = startIndex..<endIndex
    while !range.isEmpty {
      let middle = range.lowerBound + range.count / 2
      let isBefore = self[middle].order(to: bound.key, bound.start) < (bound.isPassed ? 1 : 0)
      range = isBefore ? middle + 1..<range.upperBound : range.lowerBound..<middle
    }
    return range.lowerBound
  }
}

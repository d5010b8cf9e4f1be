/// Finds an element of a fixed array by a cheap hash. The program chooses the elements, so no input can make them
/// collide, and the keyed hash of a `Dictionary` is not needed.
@usableFromInline
package struct HashIndex: Sendable {
  @inlinable static var multiplier: UInt64 { 0x9e37_79b9_7f4a_7c15 }

  /// Each element's index, or -1 where a slot is free. At least half are free.
  @usableFromInline var slots: [Int32]

  /// Indexes the elements that have these hashes, in their order.
  package init(_ hashes: [UInt64] = []) {
    slots = Array(repeating: -1, count: 4 << (Int.bitWidth - hashes.count.leadingZeroBitCount))
    for (index, hash) in hashes.enumerated() {
      var slot = firstSlot(for: hash)
      while slots[slot] >= 0 { slot = (slot + 1) & (slots.count - 1) }
      slots[slot] = Int32(index)
    }
  }

  /// The index of the first element with this hash that `matches` accepts.
  @inlinable @inline(__always)
  package func first(_ hash: UInt64, where matches: (Int) -> Bool) -> Int? {
    var slot = firstSlot(for: hash)
    while case let index = Int(slots[slot]), index >= 0 {
      if matches(index) { return index }
      slot = (slot &+ 1) & (slots.count &- 1)
    }
    return nil
  }

  @inlinable func firstSlot(for hash: UInt64) -> Int {
    Int(truncatingIfNeeded: (hash &* Self.multiplier) &>> 40) & (slots.count &- 1)
  }
}

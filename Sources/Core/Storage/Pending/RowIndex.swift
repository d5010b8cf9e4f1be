import TallybookValues

/// A hash table from a table and a key to a pending row, with open addressing.
///
/// Its time goes into waiting for memory, so a slot is just a word: a row's address, and in the top bits, which
/// no address uses, a part of its hash.
struct RowIndex: ~Copyable {
  private static let addressMask: UInt = 0xffff_ffff_ffff

  /// Differs from run to run, so that nobody can prepare keys that collide.
  private static let sharedSeed = UInt.random(in: 0...UInt.max)

  private let seed = sharedSeed
  private var slots: UnsafeMutableBufferPointer<UInt>
  private(set) var count = 0

  init(expecting count: Int = 0) {
    var capacity = 64
    while capacity < 2 * count { capacity *= 2 }
    slots = Self.emptySlots(capacity)
  }

  deinit { slots.deallocate() }

  var size: Int { slots.count * MemoryLayout<UInt>.stride }

  @inline(__always)
  func name(_ table: TableID, _ key: Bytes) -> RowName { RowName(table, key, seed: seed) }

  /// Whether its rows no longer fit the processor's cache.
  var isLarge: Bool { count > 4096 }

  func prefetchSlot(hashed hash: UInt) { Platform.prefetch(slots.baseAddress?.advanced(by: home(of: hash))) }

  func prefetchRow(hashed hash: UInt) {
    var place = home(of: hash)
    while slots[place] != 0, slots[place] ^ hash > Self.addressMask {
      place = (place + 1) & (slots.count - 1)
    }
    Self.row(in: slots[place])?.prefetch()
  }

  /// Puts a row in the place of the one that has its name.
  mutating func replace(_ name: RowName, with row: PendingRow) {
    count -= 1
    _ = fill(place(of: name), with: row, name)
  }

  func row(at name: RowName) -> PendingRow? { Self.row(in: slots[place(of: name)]) }

  /// The row, which is made if there is none.
  mutating func row(at name: RowName, makingIn arena: inout Arena) -> PendingRow {
    let place = place(of: name)
    if let row = Self.row(in: slots[place]) { return row }
    return fill(place, with: PendingRow(name.table, name.key, in: &arena), name)
  }

  /// The row of this name, which is `row` if there was none.
  mutating func enter(_ row: PendingRow, as name: RowName) -> PendingRow {
    let place = place(of: name)
    return Self.row(in: slots[place]) ?? fill(place, with: row, name)
  }

  private mutating func fill(_ place: Int, with row: PendingRow, _ name: RowName) -> PendingRow {
    precondition(row.address <= Self.addressMask)
    row.hash = UInt32(truncatingIfNeeded: name.hash)
    slots[place] = row.address | name.hash & ~Self.addressMask
    count += 1
    if count * 3 > slots.count * 2 { grow() }
    return row
  }

  private func home(of hash: UInt) -> Int { Int(truncatingIfNeeded: hash) & (slots.count - 1) }

  @inline(__always)
  private func place(of name: RowName) -> Int {
    var place = home(of: name.hash)
    while let row = Self.row(in: slots[place]) {
      if slots[place] ^ name.hash <= Self.addressMask, row.isNamed(name) { break }
      place = (place + 1) & (slots.count - 1)
    }
    return place
  }

  private mutating func grow() {
    let old = slots
    slots = Self.emptySlots(old.count * 4)
    for (index, slot) in old.enumerated() {
      Self.row(in: old[(index + 16) & (old.count - 1)])?.prefetch()
      guard let row = Self.row(in: slot) else { continue }
      var place = Int(row.hash) & (slots.count - 1)
      while slots[place] != 0 { place = (place + 1) & (slots.count - 1) }
      slots[place] = slot
    }
    old.deallocate()
  }

  private static func row(in slot: UInt) -> PendingRow? { PendingRow(address: slot & addressMask) }

  private static func emptySlots(_ count: Int) -> UnsafeMutableBufferPointer<UInt> {
    let memory = Platform.allocate(count * MemoryLayout<UInt>.stride)
    return .init(start: memory.initializeMemory(as: UInt.self, repeating: 0, count: count), count: count)
  }
}

/// A table and a key, hashed once for every index that is asked.
struct RowName {
  let table: TableID
  let key: Bytes
  let hash: UInt

  @inline(__always)
  fileprivate init(_ table: TableID, _ key: Bytes, seed: UInt) {
    var state = seed &+ UInt(table.handle) &<< 32 &+ UInt(truncatingIfNeeded: key.count)
    key.forEachWord { word in
      let (high, low) = (state ^ UInt(word)).multipliedFullWidth(by: 0x9e37_79b9_7f4a_7c15)
      state = high ^ low
    }
    (self.table, self.key, hash) = (table, key, state ^ state &>> 32)
  }
}

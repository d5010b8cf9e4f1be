import Synchronization
import TallybookCoding

/// A hash table from a table and a key to a row, with open addressing. One thread adds rows, and any number look
/// them up without a lock. It lies in an arena, and all copies of this value are the same index.
///
/// Cache misses dominate lookups, so a slot is a single word: the row's address, with part of its hash in the unused
/// top bits.
struct RowIndex {
  private typealias Slot = Atomic<UInt>

  /// The slots, preceded by a word that holds their count minus one. They live in the arena, because a reader may
  /// still be using the old slots after the index grows.
  private struct Slots {
    let start: UnsafeMutablePointer<Slot>

    init(start: UnsafeMutablePointer<Slot>) { self.start = start }

    init(count: Int, in arena: inout Arena) {
      start =
        arena.allocate((count + 1) * MemoryLayout<Slot>.stride).bindMemory(to: Slot.self, capacity: count + 1)
        + 1
      (start - 1).initialize(to: Slot(UInt(count - 1)))
      for place in 0..<count { (start + place).initialize(to: Slot(0)) }
    }

    var mask: Int { Int(bitPattern: start[-1].load(ordering: .relaxed)) }

    subscript(place: Int) -> UInt {
      get { start[place].load(ordering: .acquiring) }
      nonmutating set { start[place].store(newValue, ordering: .releasing) }
    }

    /// Where the row of this name is or belongs.
    @inline(__always)
    func find(_ name: RowName) -> (place: Int, row: MemRow?) { find(name.hash) { $0.isNamed(name) } }

    @inline(__always)
    func find(_ hash: UInt, where matches: (MemRow) -> Bool) -> (place: Int, row: MemRow?) {
      let mask = mask
      var place = Int(truncatingIfNeeded: hash) & mask
      while case let slot = self[place], let row = RowIndex.row(in: slot) {
        if slot ^ hash <= RowIndex.addressMask, matches(row) { return (place, row) }
        place = (place &+ 1) & mask
      }
      return (place, nil)
    }
  }

  private static var addressMask: UInt { 0xffff_ffff_ffff }

  private let current: UnsafeMutablePointer<Atomic<UnsafeMutablePointer<Slot>>>
  /// It has a cache line to itself, so that counting does not slow the readers.
  private let counter: UnsafeMutablePointer<Int>

  init(expecting count: Int, in arena: inout Arena) {
    var capacity = 32
    while 2 * capacity < 3 * count { capacity *= 2 }
    counter = arena.allocate(Int.self, count: 16) + 8
    counter.initialize(to: 0)
    current = arena.allocate(Atomic<UnsafeMutablePointer<Slot>>.self)
    current.initialize(to: Atomic(Slots(count: capacity, in: &arena).start))
  }

  /// The number of rows. Only the writer may ask, or anybody once the index changes no more.
  var count: Int { counter.pointee }

  private var slots: Slots { Slots(start: current.pointee.load(ordering: .acquiring)) }

  @inline(__always)
  func row(at name: RowName) -> MemRow? { slots.find(name).row }

  @inline(__always)
  func prefetchSlot(for hash: UInt) {
    let slots = slots
    Platform.prefetch(slots.start + (Int(truncatingIfNeeded: hash) & slots.mask))
  }

  /// The first row that has a part of this hash. Finding it touches no row.
  @inline(__always)
  func likelyRow(for hash: UInt) -> MemRow? { slots.find(hash) { _ in true }.row }

  /// The row, which is made if there is none.
  @inline(__always)
  func row(at name: RowName, makingIn arena: inout Arena) -> MemRow {
    let slots = slots
    let (place, found) = slots.find(name)
    if let found { return found }
    let row = MemRow(name, in: &arena)
    precondition(row.address <= Self.addressMask)
    slots[place] = row.address | name.hash & ~Self.addressMask
    counter.pointee &+= 1
    if count &* 3 > slots.mask &* 2 { grow(in: &arena) }
    return row
  }

  @inline(never)
  private func grow(in arena: inout Arena) {
    let (old, new) = (slots, Slots(count: (slots.mask + 1) * 4, in: &arena))
    for index in 0...old.mask {
      Self.row(in: old[(index + 16) & old.mask])?.prefetch()
      guard let row = Self.row(in: old[index]) else { continue }
      var place = Int(row.hash) & new.mask
      while new[place] != 0 { place = (place + 1) & new.mask }
      new[place] = old[index]
    }
    current.pointee.store(new.start, ordering: .releasing)
  }

  private static func row(in slot: UInt) -> MemRow? { MemRow(address: slot & addressMask) }
}

/// A table and a key, with a hash that is computed once and reused for every memtable's index.
struct RowName {
  /// Differs from run to run, so that nobody can prepare keys that collide.
  static let randomSeed = UInt64.random(in: 0...UInt64.max)

  let table: TableID
  var key: Bytes
  let hash: UInt

  @inline(__always)
  init(_ table: TableID, _ key: Bytes, seed: UInt64) {
    let state = key.mixed(into: seed &+ UInt64(table.handle) &<< 32)
    (self.table, self.key, hash) = (table, key, UInt(truncatingIfNeeded: state ^ state &>> 32))
  }
}

extension Bytes {
  /// A quick hash of the bytes and their number. It finds accidents, and is no defence against forgery.
  @inline(__always)
  func mixed(into seed: UInt64) -> UInt64 {
    var state = seed &+ UInt64(truncatingIfNeeded: count)
    forEachWord { word in
      let (high, low) = (state ^ word).multipliedFullWidth(by: 0x9e37_79b9_7f4a_7c15)
      state = high ^ low
    }
    return state
  }
}

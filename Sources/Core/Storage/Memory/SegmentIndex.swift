import Synchronization

/// The newest segment of each table's changes. One thread adds segments, and any number look them up without a lock.
///
/// It lies in an arena, and all copies of this value are the same index. The memtable keeps the segments alive.
struct SegmentIndex {
  private typealias Slot = Atomic<Unmanaged<ChangedRows>?>

  /// By the table's handle.
  private let slots: UnsafeMutablePointer<Slot>

  init(in arena: inout Arena) {
    slots = arena.allocate(Slot.self, count: TableID.limit)
    for handle in 0..<TableID.limit { (slots + handle).initialize(to: Slot(nil)) }
  }

  @inline(__always)
  subscript(table: TableID) -> Unmanaged<ChangedRows>? { slots[Int(table.handle)].load(ordering: .acquiring) }

  func add(_ segment: ChangedRows) {
    slots[Int(segment.table.handle)].store(.passUnretained(segment), ordering: .releasing)
  }
}

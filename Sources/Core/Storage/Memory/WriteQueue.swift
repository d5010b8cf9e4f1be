import TallybookCoding

/// A memtable's latest writes, which wait while their slots of the index are fetched into the processor's cache.
///
/// A new row's slot is never in that cache, and the work that writes the row seldom reads it again. The queue
/// lies in an arena.
struct WriteQueue: ~Copyable {
  struct Write {
    let name: RowName
    /// Nil removes the row.
    let value: Bytes?
    /// Whether the row is known not to exist.
    let isInsert: Bool
  }

  private static var capacity: Int { 16 }
  private static var byteCapacity: Int { 4096 }

  private let writes: UnsafeMutablePointer<Write>
  /// The writes' keys and values.
  private let bytes: UnsafeMutableRawPointer
  private var count = 0
  private var byteCount = 0
  /// A bit for each table that has a write. Several tables share a bit.
  private var tables: UInt64 = 0

  init(in arena: inout Arena) {
    writes = arena.allocate(Write.self, count: Self.capacity)
    bytes = arena.allocate(Self.byteCapacity)
  }

  var isEmpty: Bool { count == 0 }

  @inline(__always)
  func mayHoldWrite(to table: TableID) -> Bool { tables &>> table.handle & 1 == 1 }

  /// Adds a copy of the write. Returns false if there is no room for it.
  @inline(__always)
  mutating func append(_ write: Write) -> Bool {
    guard count < Self.capacity,
      byteCount + write.name.key.count + (write.value?.count ?? 0) <= Self.byteCapacity
    else { return false }
    var name = write.name
    name.key = copy(of: name.key)
    (writes + count).initialize(
      to: Write(name: name, value: write.value.map { copy(of: $0) }, isInsert: write.isInsert))
    count &+= 1
    tables |= 1 &<< name.table.handle
    return true
  }

  /// Empties the queue. The writes, oldest first, are valid until the next `append`.
  @discardableResult
  mutating func removeAll() -> UnsafeBufferPointer<Write> {
    defer { (count, byteCount, tables) = (0, 0, 0) }
    return UnsafeBufferPointer(start: writes, count: count)
  }

  @inline(__always)
  private mutating func copy(of original: Bytes) -> Bytes {
    original.copy(to: bytes + byteCount)
    defer { byteCount &+= original.count }
    return Bytes(start: bytes + byteCount, count: original.count)
  }
}

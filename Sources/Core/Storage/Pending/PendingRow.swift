import TallybookValues

/// What `PendingRows` knows of one row. It lies in an arena with its key behind it, and as a rule its value
/// behind that, so that one fetch brings all.
struct PendingRow: Equatable {
  enum Knowledge: UInt8 {
    case none
    /// The row is so in what lies below.
    case read
    /// The row is to become so.
    case changed
  }

  private struct Header {
    var start: UnsafeMutableRawPointer?
    var count: UInt32 = 0
    var hash: UInt32 = 0
    /// How many words a value may have to take the place of the one at `start`.
    var room: UInt8 = 0
    var state = State.none
    let keyCount: UInt16
    let table: UInt16
    var parcel: UInt16 = 0
  }

  /// The knowledge, and whether there is a row.
  private enum State: UInt8 { case none, readAbsent, read, removed, changed }

  private let header: UnsafeMutablePointer<Header>

  @inline(__always)
  init(_ table: TableID, _ key: Bytes, in arena: inout Arena) {
    let memory = arena.allocate(MemoryLayout<Header>.stride &+ key.count)
    let fields = Header(
      keyCount: UInt16(truncatingIfNeeded: key.count), table: UInt16(truncatingIfNeeded: table.handle))
    header = memory.initializeMemory(as: Header.self, repeating: fields, count: 1)
    key.copy(to: header + 1)
  }

  init?(address: UInt) {
    guard let header = UnsafeMutablePointer<Header>(bitPattern: address) else { return nil }
    self.header = header
  }

  var address: UInt { UInt(bitPattern: header) }
  /// The low half of its name's hash, once it is in an index.
  var hash: UInt32 {
    get { header.pointee.hash }
    nonmutating set { header.pointee.hash = newValue }
  }

  var key: Bytes { Bytes(start: header + 1, count: Int(header.pointee.keyCount)) }

  var knowledge: Knowledge {
    switch header.pointee.state {
    case .none: .none
    case .readAbsent, .read: .read
    case .removed, .changed: .changed
    }
  }

  /// Nil where there is no row. The next value may overwrite it.
  @inline(__always)
  var value: Bytes? {
    header.pointee.state == .read || header.pointee.state == .changed
      ? Bytes(start: header.pointee.start, count: Int(header.pointee.count)) : nil
  }

  /// The number of the last parcel that it was listed for; 0 for none.
  var parcel: UInt16 {
    get { header.pointee.parcel }
    nonmutating set { header.pointee.parcel = newValue }
  }

  @inline(__always)
  func isNamed(_ name: RowName) -> Bool {
    let (key, other) = (key, name.key)
    guard header.pointee.table == name.table.handle, key.count == other.count else { return false }
    guard key.count >= 8 else { return key.shortWord == other.shortWord }
    var offset = key.count &- 8
    while offset > 0, key.word(at: offset) == other.word(at: offset) { offset &-= 8 }
    return offset <= 0 && key.word(at: 0) == other.word(at: 0)
  }

  @inline(__always)
  func become(_ knowledge: Knowledge, _ value: Bytes?, in arena: inout Arena) {
    header.pointee.state =
      switch knowledge {
      case .none: .none
      case .read: value == nil ? .readAbsent : .read
      case .changed: value == nil ? .removed : .changed
      }
    guard let value else { return }
    var start = header.pointee.start
    if start == nil || value.count > 8 * Int(header.pointee.room) {
      start = arena.allocate(value.count)
      header.pointee.room = UInt8(clamping: (value.count + 7) / 8)
    }
    if let start { value.copy(to: start) }
    (header.pointee.start, header.pointee.count) = (start, UInt32(value.count))
  }

  /// Has it brought to the processor, for work that will reach it soon.
  func prefetch() {
    Platform.prefetch(header)
    Platform.prefetch(UnsafeRawPointer(header) + 64)
  }
}

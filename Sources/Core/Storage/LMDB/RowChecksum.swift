import TallybookCoding

/// The four bytes that follow each block of a checked table. They cover the table's name, the key and the value.
enum RowChecksum {
  static let size = 4

  /// Never zero, which marks a table without checksums.
  static func seed(forTable name: String) -> UInt32 {
    UInt32(truncatingIfNeeded: name.withBytes { $0.mixed(into: 0) }) | 1
  }

  @inline(__always)
  static func of(_ key: Bytes, _ value: Bytes, seed: UInt32) -> UInt32 {
    var (state, offset) = (key.mixed(into: UInt64(seed) &<< 32), 0)
    // Two words to a multiplication, while they last.
    while offset &+ 16 <= value.count {
      let (high, low) = (state ^ value.word(at: offset)).multipliedFullWidth(
        by: value.word(at: offset &+ 8) ^ 0x9e37_79b9_7f4a_7c15)
      (state, offset) = (high ^ low, offset &+ 16)
    }
    state = Bytes(rebasing: value[offset...]).mixed(into: state &+ UInt64(truncatingIfNeeded: offset))
    return UInt32(truncatingIfNeeded: state ^ state &>> 32)
  }

  /// Whether bytes that LMDB's map lends lie within their page, or within the overflow pages that they begin.
  /// A damaged length could otherwise lead past the end of the file.
  @inline(__always)
  static func isInBounds(_ bytes: Bytes, pageSize: Int) -> Bool {
    let offset = Int(bitPattern: bytes.baseAddress) & (pageSize &- 1)
    if offset &+ bytes.count <= pageSize { return true }
    // The header of an overflow page has 16 bytes, and ends with the number of pages.
    guard offset == 16, let start = bytes.baseAddress else { return false }
    return offset + bytes.count <= Int(start.load(fromByteOffset: -4, as: UInt32.self)) * pageSize
  }
}

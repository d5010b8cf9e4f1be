import TallybookCoding

/// Merges changed rows into the blocks of a table.
struct BlockWriter: ~Copyable {
  /// New blocks end at this size. A lookup reads half a block, and checks all of it.
  private static let blockSize = 384

  private let cursor: RawCursor
  private var builder = RowBlockBuilder()
  /// The block that is being replaced, and its key, copied out of LMDB's page.
  private var oldKey = ByteWriter()
  private var oldBytes = ByteWriter(capacity: 1000)
  private var old = UnpackedBlock()
  /// Whether the new blocks are at the end of the table, and whether one of them has reused the old block's key.
  private var isAtEnd = false
  private var hasReplacedOld = false

  init(_ cursor: RawCursor) { self.cursor = cursor }

  /// The rows are in key order.
  mutating func apply(_ changed: Slice<KeyOrder.Items>) throws {
    var rest = changed
    while let first = rest.first {
      try load(blockFor: first.row.key)
      let share = isAtEnd ? rest : rest.prefix { compare($0.row.key, oldKey.bytes) <= 0 }
      rest = rest[share.endIndex...]
      try merge(share)
    }
  }

  /// Removes the blocks of a range, and writes back what the first and the last of them hold outside it.
  mutating func remove(_ range: ByteRange, from lower: Bytes) throws {
    while try cursor.block(reaching: lower) != nil {
      try load(blockFor: lower)
      let isLast = !range.contains(oldKey.bytes)
      for index in 0..<old.count where !range.contains(old[index].key) {
        builder.add(old[index].value, at: old[index].key)
      }
      try finishBlock()
      if !hasReplacedOld { try cursor.remove(oldKey.bytes) }
      if isLast { return }
    }
  }

  /// Rows past the table's end join its last block, which is removed first so that the new blocks can be appended.
  private mutating func load(blockFor key: Bytes) throws {
    let found = try cursor.block(reaching: key)
    let block = try found ?? cursor.last(before: nil)
    oldKey.truncate()
    oldBytes.truncate()
    if let block {
      oldKey.append(block.key)
      oldBytes.append(block.value)
    }
    try old.load(oldBytes.bytes)
    (isAtEnd, hasReplacedOld) = (found == nil, false)
    if isAtEnd, block != nil { try cursor.remove(oldKey.bytes) }
  }

  private mutating func merge(_ changed: Slice<KeyOrder.Items>) throws {
    var next = 0
    for place in changed.indices {
      if place + 16 < changed.endIndex {
        changed[place + 16].row.prefetch()
        changed[place + 8].row.prefetchValue()
      }
      let row = changed[place].row
      while next < old.count, case let order = compare(old[next].key, row.key), order <= 0 {
        if order < 0 { try add(old[next].value, at: old[next].key, before: next + 1) }
        next += 1
      }
      if let value = row.newest?.value { try add(value, at: row.key, before: next) }
    }
    for index in next..<old.count { try add(old[index].value, at: old[index].key, before: index + 1) }
    try finishBlock()
    if !isAtEnd, !hasReplacedOld { try cursor.remove(oldKey.bytes) }
  }

  /// `next` is the index of the next old row. If few remain, the block may overfill, which avoids a tiny extra block.
  private mutating func add(_ value: Bytes, at key: Bytes, before next: Int) throws {
    let isNearEnd = !isAtEnd && next > old.count * 2 / 3
    let limit = isNearEnd ? Self.blockSize * 3 / 2 : Self.blockSize
    if builder.block.count + value.count > limit { try finishBlock() }
    builder.add(value, at: key)
  }

  private mutating func finishBlock() throws {
    guard builder.block.count > 0 else { return }
    if !isAtEnd, compare(builder.lastKey.bytes, oldKey.bytes) == 0 { hasReplacedOld = true }
    try cursor.put(builder.block.bytes, at: builder.lastKey.bytes, appending: isAtEnd)
    builder.removeAll()
  }
}

/// Memory that stays in place until it all goes, so that what is in it can be lent out.
struct Arena: ~Copyable {
  private let spill: Spill?
  private var blocks: [UnsafeMutableRawBufferPointer]
  private var next: UnsafeMutableRawPointer
  private var room: Int
  private(set) var size: Int

  /// - Parameters:
  ///   - size: The size of its first block, which lies on the heap.
  ///   - spill: Where it keeps what outgrows memory; nil if it stays small.
  init(size: Int = 2048, spill: Spill? = nil) {
    next = .allocate(byteCount: size, alignment: 8)
    (self.spill, self.size, room) = (spill, size, size)
    blocks = [UnsafeMutableRawBufferPointer(start: next, count: size)]
  }

  deinit { for block in blocks { Platform.deallocate(block) } }

  /// Aligned to 8 bytes.
  @inline(__always)
  mutating func allocate(_ count: Int) -> UnsafeMutableRawPointer {
    let count = (count &+ 7) & ~7
    if count > room { return allocateInNewBlock(count) }
    Platform.prefetch(next + 1024)
    defer { (next, room) = (next + count, room &- count) }
    return next
  }

  /// Room for `count` values, which is not initialized.
  @inline(__always)
  mutating func allocate<Value: ~Copyable>(_: Value.Type, count: Int = 1) -> UnsafeMutablePointer<Value> {
    allocate(count * MemoryLayout<Value>.stride).bindMemory(to: Value.self, capacity: count)
  }

  /// Frees all that was allocated, but keeps the last small block for what comes next.
  @inline(__always)
  mutating func reset() {
    if blocks.count > 1 { keepOneBlock() }
    guard let start = blocks[0].baseAddress else { preconditionFailure("A block is never empty.") }
    (next, room, size) = (start, blocks[0].count, blocks[0].count)
  }

  @inline(never)
  private mutating func keepOneBlock() {
    let kept = blocks.remove(at: blocks.lastIndex { $0.count < Platform.largePageSize } ?? 0)
    for block in exchange(&blocks, with: [kept]) { Platform.deallocate(block) }
  }

  @inline(never)
  private mutating func allocateInNewBlock(_ count: Int) -> UnsafeMutableRawPointer {
    let length = max(count, size < 1 << 20 ? size : Platform.largePageSize)
    let block =
      spill?.block(holding: length, after: size)
      ?? (length == Platform.largePageSize ? PageReserve.take() : nil) ?? Platform.allocate(length)
    guard let start = block.baseAddress else { preconditionFailure("A block is never empty.") }
    blocks.append(block)
    size += block.count
    if block.count - count > room { (next, room) = (start + count, block.count - count) }
    return start
  }
}

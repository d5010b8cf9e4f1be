/// Memory that stays in place until it all goes, so that what is in it can be lent out.
struct Arena: ~Copyable {
  private var blocks: [UnsafeMutableRawBufferPointer] = []
  private var next = UnsafeMutableRawPointer.allocate(byteCount: 2048, alignment: 8)
  private var room = 2048
  private(set) var size = 2048

  init() { blocks = [UnsafeMutableRawBufferPointer(start: next, count: room)] }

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

  @inline(never)
  private mutating func allocateInNewBlock(_ count: Int) -> UnsafeMutableRawPointer {
    let length = max(count, size < 1 << 20 ? size : Platform.largePageSize)
    let block = Platform.allocate(length)
    guard let start = block.baseAddress else { preconditionFailure("A block is never empty.") }
    blocks.append(block)
    size += length
    if length - count > room { (next, room) = (start + count, length - count) }
    return start
  }
}

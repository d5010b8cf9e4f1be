/// Memory that stays in place until it all goes, so that what is in it can be lent out.
struct Arena: ~Copyable {
  private var blocks: [UnsafeMutableRawPointer] = []
  /// Blocks of one large page: those in use, and those that are not yet.
  private var large: [UnsafeMutableRawPointer] = []
  private var spare: [UnsafeMutableRawPointer] = []
  private var next = UnsafeMutableRawPointer.allocate(byteCount: 2048, alignment: 8)
  private var room = 2048
  private(set) var size = 2048

  init() { blocks = [next] }

  deinit { for block in blocks + large + spare { block.deallocate() } }

  /// Takes the large blocks of an arena whose content is needed no more, which spares the system clearing new ones.
  mutating func inherit(from old: inout Arena) { (spare, old.large, old.room) = (spare + old.large, [], 0) }

  /// Aligned to 8 bytes.
  @inline(__always)
  mutating func allocate(_ count: Int) -> UnsafeMutableRawPointer {
    let count = (count &+ 7) & ~7
    if count > room { addBlock(holding: count) }
    Platform.prefetch(next + 1024)
    defer { (next, room) = (next + count, room &- count) }
    return next
  }

  @inline(never)
  private mutating func addBlock(holding count: Int) {
    room = max(count, size < 1 << 20 && spare.isEmpty ? size : Platform.largePageSize)
    if room == Platform.largePageSize {
      next = spare.popLast() ?? Platform.allocate(room)
      large.append(next)
      if spare.isEmpty { spare.append(Platform.allocateAhead()) }
    } else {
      next = Platform.allocate(room)
      blocks.append(next)
    }
    size += room
  }
}

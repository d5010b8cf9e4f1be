import Foundation

/// Large pages that are ready for use.
///
/// The system clears a page when it is first written, which can take a fifth of the deciding thread's time. So another
/// thread keeps a few pages ahead of the arenas.
enum PageReserve {
  /// Sendable because nobody uses a page while it is in the reserve.
  private struct Page: @unchecked Sendable { let memory: UnsafeMutableRawBufferPointer }

  private static let capacity = 4
  private static let pages = Locked<[Page]>([])

  /// Wakes the clearing thread, which starts at the first use. A dispatch queue would add a thread to the pool that
  /// sorts and flushes, and glibc keeps the freed memory of each such thread apart.
  private static let demand = {
    let demand = DispatchSemaphore(value: 0)
    Thread.detachNewThread {
      while true {
        demand.wait()
        fill()
      }
    }
    return demand
  }()

  /// A block of `Platform.largePageSize`, for `Platform.deallocate` to free. Nil if none is ready.
  static func take() -> UnsafeMutableRawBufferPointer? {
    defer { demand.signal() }
    return pages.withLock { $0.popLast() }?.memory
  }

  private static func fill() {
    while pages.withLock({ $0.count }) < capacity, let memory = Platform.map(Platform.largePageSize) {
      // Where the system has no large page to give, it uses small ones.
      for offset in stride(from: 0, to: memory.count, by: 4096) { memory[offset] = 1 }
      pages.withLock { $0.append(Page(memory: memory)) }
    }
  }
}

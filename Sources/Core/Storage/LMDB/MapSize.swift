import Synchronization

/// How much address space an environment gets. Its file cannot outgrow that until it is opened again.
enum MapSize {
  private static let usual = 64 << 30
  private static let leastRoom = 4 << 20
  /// Left for the heap and for threads' stacks. Dispatch waits for ever for a thread that it cannot start.
  private static let reserve = 96 << 20
  /// The largest file that this process has opened.
  private static let largest = Atomic(0)

  /// The sizes to try for the data in `folder`, from the largest. The system may have less room than any limit says,
  /// as under valgrind and on some ARM kernels.
  ///
  /// - Parameters:
  ///   - folder: Where the environment lies.
  ///   - isNew: Whether it is about to be filled, as a copy of the log or a fold of it is.
  /// - Returns: At least one size.
  /// - Throws: If the limit on address space leaves no room for it.
  static func candidates(for folder: Folder, isNew: Bool) throws -> [Int] {
    let size = folder[Environment.dataFile].size
    let largest = Self.largest.max(size, ordering: .relaxed).newValue
    var room = max(usual, 4 * size) - size
    if let limit = MemoryLimit.addressSpace {
      let free = limit.bytes - MemoryLimit.addressSpaceInUse - reserve - size
      guard free >= leastRoom else {
        throw StoreError(
          .unavailable,
          "\(folder.path) needs at least \((leastRoom - free) >> 20 + 1) MiB more than \(limit) leaves. "
            + "Raise the limit, and try again.")
      }
      // A process maps the log and the views, and at times a new copy of each.
      room = min(room, max(leastRoom, free / 5, isNew ? min(4 * largest, free / 3 * 2) : 0))
    }
    // LMDB wants a multiple of the system's page size.
    return sequence(first: room) { $0 / 2 >= leastRoom ? $0 / 2 : nil }.map { ((size + $0) >> 20) << 20 }
  }
}

import Foundation
import TallybookCLMDB

/// The calls that differ between Linux and macOS.
package enum Platform {
  static let largePageSize = 2 << 20

  /// Memory in large pages where that applies, which makes reading it at random much cheaper.
  ///
  /// A large block is mapped on its own. Aligned within the heap, it would leave gaps that are never given back.
  static func allocate(_ size: Int) -> UnsafeMutableRawBufferPointer {
    guard size >= largePageSize else { return .allocate(byteCount: size, alignment: 16) }
    // Swift ends the process in the same way when an allocation of its own fails.
    guard let memory = map(size) else { abort() }
    return memory
  }

  /// Memory of at least `largePageSize`; nil if the system has none.
  static func map(_ size: Int) -> UnsafeMutableRawBufferPointer? {
    let memory = mmap(nil, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)
    if memory == MAP_FAILED { return nil }
    #if os(Linux)
      madvise(memory, size, MADV_HUGEPAGE)
    #endif
    return UnsafeMutableRawBufferPointer(start: memory, count: size)
  }

  /// Frees what `allocate`, `map` or `mapTemporaryFile` has returned.
  static func deallocate(_ block: UnsafeMutableRawBufferPointer) {
    if block.count < largePageSize { block.deallocate() } else { munmap(block.baseAddress, block.count) }
  }

  /// Asks for memory that will soon be needed. Any address will do.
  package static func prefetch(_ address: UnsafeRawPointer?) { tallybook_prefetch(address) }

  /// Lets a signal end the process again. It may be called in a signal's handler.
  ///
  /// PID 1 in a container receives only the signals that it handles, so there a handler exits with 128 + signal.
  package static func endProcess(on number: Int32) {
    if getpid() == 1 { signal(number) { _exit(128 + $0) } } else { signal(number, SIG_DFL) }
  }

  #if os(Linux)
    static func flush(_ descriptor: Int32) -> Int32 { fdatasync(descriptor) }

    static func flushFolder(_ descriptor: Int32) -> Int32 { fsync(descriptor) }

    /// Finishes a flush that LMDB has made.
    static func flushDrive(_ descriptor: Int32) -> Int32 { 0 }

    /// Maps a new file of at least `largePageSize`, which has no name and so ends with its map or its process.
    static func mapTemporaryFile(of size: Int, in folder: String) -> UnsafeMutableRawBufferPointer? {
      let descriptor = tallybook_open_unnamed(folder)
      guard descriptor >= 0 else { return nil }
      defer { close(descriptor) }
      // Writing to a map whose blocks were not reserved would end the process when the disk fills.
      guard posix_fallocate(descriptor, 0, size) == 0 else { return nil }
      let memory = mmap(nil, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
      return memory == MAP_FAILED ? nil : UnsafeMutableRawBufferPointer(start: memory, count: size)
    }

    /// A descriptor that becomes readable whenever a reader of the file closes it.
    static func watchForCloses(of path: String) -> Int32? {
      let descriptor = inotify_init1(Int32(IN_CLOEXEC | IN_NONBLOCK))
      guard descriptor >= 0 else { return nil }
      if inotify_add_watch(descriptor, path, UInt32(IN_CLOSE_NOWRITE)) >= 0 { return descriptor }
      close(descriptor)
      return nil
    }
  #else
    /// `fsync` leaves the data in the drive's cache. It has to do on a file system that offers no more.
    static func flush(_ descriptor: Int32) -> Int32 {
      fcntl(descriptor, F_FULLFSYNC) == 0 ? 0 : errno == ENOTSUP ? fsync(descriptor) : -1
    }

    static func flushFolder(_ descriptor: Int32) -> Int32 { flush(descriptor) }

    static func flushDrive(_ descriptor: Int32) -> Int32 { flush(descriptor) }

    static func mapTemporaryFile(of size: Int, in folder: String) -> UnsafeMutableRawBufferPointer? { nil }

    static func watchForCloses(of path: String) -> Int32? { nil }
  #endif
}

/// Makes a system call, again if a signal interrupts it, and turns its failure into a `StoreError`.
@discardableResult
func system<Result: SignedInteger>(_ action: @autoclosure () -> String, _ call: () -> Result) throws -> Result
{
  while true {
    let result = call()
    if result >= 0 { return result }
    let code = errno
    guard code == EINTR else { throw StoreError(cannot: action(), code: code) }
  }
}

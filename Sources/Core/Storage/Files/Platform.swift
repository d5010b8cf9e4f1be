import Foundation
import TallybookCLMDB

/// All that differs between Linux and macOS.
package enum Platform {
  static let largePageSize = 2 << 20

  /// Memory in large pages where that applies, which makes reading it at random much cheaper.
  static func allocate(_ size: Int) -> UnsafeMutableRawPointer {
    let memory = UnsafeMutableRawPointer.allocate(
      byteCount: size, alignment: size < largePageSize ? 16 : largePageSize)
    #if os(Linux)
      if size >= largePageSize { madvise(memory, size, MADV_HUGEPAGE) }
    #endif
    return memory
  }

  /// Asks for memory that will soon be needed. Any address will do.
  package static func prefetch(_ address: UnsafeRawPointer?) { tallybook_prefetch(address) }

  #if os(Linux)
    /// Names this boot of the machine. Unflushed writes can be trusted for as long as it stays the same.
    package static let bootID: String = {
      let bytes = try? File("/proc/sys/kernel/random/boot_id", .read).read(upTo: 36, at: 0)
      return bytes.map { String(decoding: $0, as: UTF8.self) } ?? UUID().uuidString
    }()

    static func flush(_ descriptor: Int32) -> Int32 { fdatasync(descriptor) }

    /// A descriptor that becomes readable whenever a reader of the file closes it.
    static func watchForCloses(of path: String) -> Int32? {
      let descriptor = inotify_init1(Int32(IN_CLOEXEC | IN_NONBLOCK))
      guard descriptor >= 0 else { return nil }
      if inotify_add_watch(descriptor, path, UInt32(IN_CLOSE_NOWRITE)) >= 0 { return descriptor }
      close(descriptor)
      return nil
    }
  #else
    package static let bootID: String = {
      var bytes = [UInt8](repeating: 0, count: 64)
      var size = bytes.count
      guard sysctlbyname("kern.bootsessionuuid", &bytes, &size, nil, 0) == 0 else { return UUID().uuidString }
      return String(decoding: bytes.prefix { $0 != 0 }, as: UTF8.self)
    }()

    static func flush(_ descriptor: Int32) -> Int32 { fcntl(descriptor, F_FULLFSYNC) }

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

import Foundation
import TallybookCLMDB

/// A limit that the system sets on this process's memory.
package struct MemoryLimit: CustomStringConvertible {
  package let bytes: Int
  private let subject: String
  private let settings: String

  /// It counts all that is mapped, and so LMDB's maps.
  package static var addressSpace: MemoryLimit? {
    MemoryLimit(RLIMIT_AS, on: "address space", settings: "ulimit -v, LimitAS")
  }

  /// The lower of the limits on address space and on data.
  package static var tightest: MemoryLimit? {
    [addressSpace, MemoryLimit(RLIMIT_DATA, on: "data", settings: "ulimit -d, LimitDATA")].compactMap(\.self)
      .min { $0.bytes < $1.bytes }
  }

  /// What to tell somebody whose process has run out of memory.
  package static var advice: String {
    tightest.map { "Raise \($0), and try again." } ?? "Free some memory, and try again."
  }

  package var description: String { "the limit of \(bytes >> 20) MiB on \(subject) (\(settings))" }

  #if os(Linux)
    private typealias Resource = __rlimit_resource

    /// The bytes that this process has mapped.
    static var addressSpaceInUse: Int {
      let pages = Folder("/proc/self").text(of: "statm").flatMap { Int($0.prefix { $0 != " " }) }
      return (pages ?? 0) * sysconf(Int32(_SC_PAGESIZE))
    }

    /// Keeps the allocator from reserving address space that is scarce. It is for programs, before they start threads.
    package static func economize() { if addressSpace != nil { tallybook_share_one_heap() } }
  #else
    private typealias Resource = Int32

    static var addressSpaceInUse: Int { 0 }

    package static func economize() {}
  #endif

  private init?(_ resource: Resource, on subject: String, settings: String) {
    var limit = rlimit()
    guard getrlimit(numericCast(resource.code), &limit) == 0, limit.rlim_cur < Int.max else { return nil }
    (bytes, self.subject, self.settings) = (Int(limit.rlim_cur), subject, settings)
  }
}

#if os(Linux)
  extension __rlimit_resource { fileprivate var code: UInt32 { rawValue } }
#else
  extension Int32 { fileprivate var code: Int32 { self } }
#endif

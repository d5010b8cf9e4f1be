import Foundation
import Tallybook

/// Reports two crashes that throw no error. Swift aborts when it runs out of memory. LMDB trusts its pages,
/// which only an audit checks in full, so a damaged page can cause a memory fault.
enum MemoryFaults {
  /// The messages are built in advance, since a signal handler may not allocate.
  private static let damage = Array(
    """
    tally: The process ended in a memory fault, as a damaged data.mdb causes. Run 'tally audit verify' and \
    'tally audit replay', which say where; if they end like this too, delete views/ or restore a backup. \
    If they pass, this is a bug.

    """.utf8)
  private static let shortage = Array("tally: The process ran out of memory. \(MemoryLimit.advice)\n".utf8)

  /// Installs handlers that print advice after such a crash, and exit with the status of a failed store.
  ///
  /// - Parameter andTraps: Whether to handle Swift's own traps too, which point to a bug more often than to
  ///   damage.
  static func report(andTraps: Bool = false) {
    _ = (damage, shortage)
    for fault in [SIGBUS, SIGSEGV, SIGABRT] + (andTraps ? [SIGILL, SIGTRAP] : []) {
      signal(fault) { fault in
        let message = fault != SIGBUS && MemoryFaults.isShort ? MemoryFaults.shortage : MemoryFaults.damage
        _ = write(STDERR_FILENO, message, message.count)
        _exit(ExitStatus.storeFailed.rawValue)
      }
    }
  }

  /// Whether an allocation has just failed on this thread, or almost no memory is left.
  private static var isShort: Bool {
    errno == ENOMEM || mmap(nil, 8 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0) == MAP_FAILED
  }
}

import Foundation
import Tallybook

/// Two things can end the process without an error to throw. Swift aborts when it gets no memory. And LMDB trusts its
/// pages, which only an audit checks in full, so a damaged one can lead it astray.
enum MemoryFaults {
  /// They are worded beforehand, since a signal's handler may not allocate.
  private static let damage = Array(
    """
    tally: The process ended in a memory fault, as a damaged data.mdb causes. Run 'tally audit verify' and \
    'tally audit replay', which say where; if they end like this too, delete views/ or restore a backup. \
    If they pass, this is a bug.

    """.utf8)
  private static let shortage = Array("tally: The process ran out of memory. \(MemoryLimit.advice)\n".utf8)

  /// From now on, such an end says what to do, and has the status of a store that has failed.
  ///
  /// - Parameter andTraps: Whether that goes for Swift's own traps too, which damaged rows are less likely to
  ///   cause than a bug is.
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

  /// Whether this thread has just been refused memory, or there is next to none left.
  private static var isShort: Bool {
    errno == ENOMEM || mmap(nil, 8 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0) == MAP_FAILED
  }
}

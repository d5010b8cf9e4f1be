import Foundation
import Tallybook
import TallybookOptions

/// SIGINT or SIGTERM. The same signal again ends the process at once.
enum StopSignal {
  /// Writing to a pipe is among the few things that a signal's handler may do.
  private static let pipe: (read: Int32, write: Int32) = {
    var ends: [Int32] = [-1, -1]
    _ = Foundation.pipe(&ends)
    return (ends[0], ends[1])
  }()

  static func listen() {
    _ = pipe
    // Use an empty handler, since sendmail would inherit an ignored signal.
    signal(SIGPIPE) { _ in }
    // A limit on the size of files is then an error like a full disk.
    signal(SIGXFSZ) { _ in }
    for number in [SIGINT, SIGTERM] {
      signal(number) { number in
        Platform.endProcess(on: number)
        _ = write(StopSignal.pipe.write, ("!" as StaticString).utf8Start, 1)
      }
    }
    // The caller is on a pool thread, whose signal mask must stay as it is.
    Thread.detachNewThread {
      unblockSignals([SIGINT, SIGTERM])
      while true { pause() }
    }
  }

  static func wait() async {
    try? await offPool {
      var byte: UInt8 = 0
      while read(pipe.read, &byte, 1) < 0, errno == EINTR {}
    }
  }
}

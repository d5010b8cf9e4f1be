import Foundation
import Synchronization
import TallybookCMicroHTTP

/// Runs libmicrohttpd, one round at a time. Any thread may ask it to resume a connection.
///
/// Sendable because one thread at a time calls `poll`, and `state` guards the rest.
final class Poller: @unchecked Sendable {
  private struct State {
    /// After each resume, libmicrohttpd walks all suspended connections. So they are resumed together, once a round.
    var resumed: [Connection] = []
    var isAsleep = false
    /// Whether a round has been asked for since the last round began.
    var isWanted = false
  }

  private let state = Mutex(State())
  /// A byte in this pipe ends the wait for the network.
  private let wakePipe = Pipe()

  init() {
    for end in [wakePipe.fileHandleForReading, wakePipe.fileHandleForWriting] {
      _ = fcntl(end.fileDescriptor, F_SETFD, FD_CLOEXEC)
    }
  }

  /// Reads what has arrived and sends what is ready. With `mayWait`, it first waits for either, or for `wake`.
  func poll(_ daemon: OpaquePointer?, mayWait: Bool) {
    if mayWait, case let timeout = tallybook_poll_timeout(daemon), timeout != 0, fallAsleep() {
      wait(for: tallybook_poll_descriptor(daemon), milliseconds: timeout)
    }
    for connection in state.withLock({ exchange(&$0, with: State()) }).resumed {
      MHD_resume_connection(connection.handle)
    }
    MHD_run(daemon)
  }

  func resume(_ connection: Connection) { wake { $0.resumed.append(connection) } }

  /// Ends the current wait, or prevents the next.
  func wake() { wake { _ in } }

  private func wake(after change: (inout State) -> Void) {
    let wasAsleep = state.withLock { state in
      change(&state)
      state.isWanted = true
      return exchange(&state.isAsleep, with: false)
    }
    if wasAsleep { _ = write(wakePipe.fileHandleForWriting.fileDescriptor, "!", 1) }
  }

  private func fallAsleep() -> Bool {
    state.withLock { state in
      state.isAsleep = !state.isWanted
      return state.isAsleep
    }
  }

  private func wait(for network: Int32, milliseconds: Int32) {
    var requests = [wakePipe.fileHandleForReading.fileDescriptor, network].map {
      pollfd(fd: $0, events: Int16(POLLIN), revents: 0)
    }
    var bytes: UInt64 = 0
    if Foundation.poll(&requests, 2, milliseconds) > 0, requests[0].revents != 0 {
      _ = read(requests[0].fd, &bytes, MemoryLayout.size(ofValue: bytes))
    }
  }
}

import Foundation
import Tallybook

/// The reader of standard output has gone, as `head` does.
struct ClosedPipe: Error {}

/// Standard output, buffered. One thread at a time may use it.
final class Output {
  private var buffer = ByteWriter(capacity: 1 << 16)

  func line(_ text: String = "") throws {
    buffer.append(utf8: text)
    try endLine()
  }

  func line(json: JSON) throws {
    json.write(to: &buffer)
    try endLine()
  }

  func line(_ reply: Reply, to number: Int) throws {
    reply.write(line: number, to: &buffer)
    try endLine()
  }

  func flush() throws {
    defer { buffer.truncate() }
    var done = 0
    while done < buffer.count, let start = buffer.bytes.baseAddress {
      let written = write(STDOUT_FILENO, start + done, buffer.count - done)
      if written >= 0 {
        done += written
      } else if errno == EPIPE {
        throw ClosedPipe()
      } else if errno == EAGAIN {
        var request = pollfd(fd: STDOUT_FILENO, events: Int16(POLLOUT), revents: 0)
        poll(&request, 1, -1)
      } else if errno != EINTR {
        throw StoreError(.unavailable, "Cannot write the output: \(String(cString: strerror(errno))).")
      }
    }
  }

  /// Throws if the pipe's reader has gone. A verb that may print nothing for a long time calls this.
  func checkOpen() throws {
    var request = pollfd(fd: STDOUT_FILENO, events: 0, revents: 0)
    if poll(&request, 1, 0) > 0 { throw ClosedPipe() }
  }

  private func endLine() throws {
    buffer.append(UInt8(ascii: "\n"))
    if buffer.count >= 1 << 16 { try flush() }
  }
}

import Foundation
import Tallybook

/// Reads lines from a file or a pipe. It never buffers more of a line than the length limit.
final class LineReader {
  enum Line {
    /// Valid until the next call.
    case text(Bytes)
    case tooLong
  }

  private let descriptor: Int32
  private let name: String
  private let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: 2 * Request.lineLimit, alignment: 1)
  @exclusivity(unchecked) private var unread = 0..<0
  @exclusivity(unchecked) private var isAtEnd = false
  /// Whether the start of the current line has been dropped for its length.
  @exclusivity(unchecked) private var isSkipping = false

  /// - Parameter path: A file, or `-` for standard input.
  init(_ path: String) throws {
    name = path == "-" ? "standard input" : path
    descriptor = path == "-" ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else { throw Self.failure(name) }
  }

  deinit {
    buffer.deallocate()
    if descriptor != STDIN_FILENO { close(descriptor) }
  }

  /// The next line, or nil at the end. Calls `beforeWaiting` whenever the input has nothing waiting.
  func next(beforeWaiting: () -> Void) throws -> Line? {
    while true {
      let rest = Bytes(rebasing: Bytes(buffer)[unread])
      let newline = rest.baseAddress.flatMap { start in
        memchr(start, 10, rest.count).map { UnsafeRawPointer($0) - start }
      }
      if let length = newline ?? (isAtEnd && (!rest.isEmpty || isSkipping) ? rest.count : nil) {
        unread = unread.dropFirst(length + 1)
        defer { isSkipping = false }
        let text = Bytes(rebasing: rest.prefix(length > 0 && rest[length - 1] == 13 ? length - 1 : length))
        return isSkipping || text.count > Request.lineLimit ? .tooLong : .text(text)
      }
      if isAtEnd { return nil }
      if rest.count > Request.lineLimit + 1 { (isSkipping, unread) = (true, 0..<0) }
      try fill(beforeWaiting)
    }
  }

  private func fill(_ beforeWaiting: () -> Void) throws {
    guard let start = buffer.baseAddress else { return }
    if unread.lowerBound > 0 { memmove(start, start + unread.lowerBound, unread.count) }
    unread = 0..<unread.count
    var request = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
    if poll(&request, 1, 0) == 0 {
      beforeWaiting()
      poll(&request, 1, -1)
    }
    let count = read(descriptor, start + unread.count, min(1 << 18, buffer.count - unread.count))
    guard count >= 0 || errno == EINTR || errno == EAGAIN else { throw Self.failure(name) }
    isAtEnd = count == 0
    unread = 0..<unread.count + max(0, count)
  }

  private static func failure(_ name: String) -> UsageError {
    UsageError("Cannot read \(name): \(String(cString: strerror(errno))).")
  }
}

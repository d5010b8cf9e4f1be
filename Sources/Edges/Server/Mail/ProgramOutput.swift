import Foundation

/// Captures the start of a program's output. It never waits for EOF, since child processes may keep the pipe
/// open.
final class ProgramOutput {
  private static let limit = 16 << 10

  let pipe = Pipe()
  private var bytes: [UInt8] = []

  init() { _ = fcntl(pipe.fileHandleForReading.fileDescriptor, F_SETFL, O_NONBLOCK) }

  /// Takes what has been printed so far.
  func collect() {
    var chunk = [UInt8](repeating: 0, count: Self.limit)
    let count = read(pipe.fileHandleForReading.fileDescriptor, &chunk, chunk.count)
    bytes += chunk.prefix(max(0, min(count, Self.limit - bytes.count)))
  }

  func line(replacing secrets: [String: String]) -> String {
    String(decoding: bytes, as: UTF8.self).asLogLine(replacing: secrets)
  }

  /// Keeps draining the pipe, so that a child process that is still delivering does not get SIGPIPE.
  func discardRest() {
    let handle = pipe.fileHandleForReading
    Thread.detachNewThread {
      discardInput(of: handle.fileDescriptor, until: nil)
      try? handle.close()
    }
  }
}

extension String {
  /// Another program's output as one short line, without secrets or terminal control characters.
  func asLogLine(replacing secrets: [String: String]) -> String {
    let text = secrets.reduce(self) {
      $0.replacingOccurrences(of: $1.key, with: $1.value, options: .caseInsensitive)
    }
    let words = text.components(separatedBy: CharacterSet.controlCharacters.union(.whitespacesAndNewlines))
    return String(words.filter { !$0.isEmpty }.joined(separator: " ").prefix(500))
  }
}

import Foundation
import Tallybook

/// The terminal's size, and output to standard error.
enum Terminal {
  private static let environment = ProcessInfo.processInfo.environment

  /// The columns of standard output; nil where it is no terminal.
  static var width: Int? { width(of: STDOUT_FILENO) }

  static let hasColor =
    width != nil && environment["NO_COLOR", default: ""].isEmpty && environment["TERM"] != "dumb"

  static func bold(_ text: String) -> String { hasColor ? "\u{1b}[1m\(text)\u{1b}[0m" : text }

  /// Says something on standard error. Messages may quote users' text, so they are escaped.
  static func say(_ message: String) { emit(message.printable + "\n") }

  static func complain(_ error: any Error) { say("tally: \(error)") }

  static func emit(_ text: String) {
    text.withBytes { _ = write(STDERR_FILENO, $0.baseAddress, $0.count) }
  }

  static func width(of descriptor: Int32) -> Int? {
    var size = winsize()
    guard isatty(descriptor) == 1 else { return nil }
    return ioctl(descriptor, UInt(TIOCGWINSZ), &size) == 0 && size.ws_col > 0 ? Int(size.ws_col) : 80
  }
}

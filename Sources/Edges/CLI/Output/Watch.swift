import Foundation
import Tallybook

extension Output {
  /// Prints the output of `render` whenever it changes, until `render` throws or the pipe's reader has gone.
  ///
  /// It renders after each commit and also each second, since a timer changes without commits.
  /// - Parameter isPicture: Whether each output replaces the last on a terminal, and is separated from it
  ///   elsewhere.
  func watch(_ notifier: CommitNotifier, isPicture: Bool, render: () throws -> [String]) throws -> Never {
    let listener = notifier.listen()
    var shown: [String]?
    while true {
      let screen = isPicture ? Terminal.screenRows : nil
      let fresh = try screen.map { try render().cut(to: $0 - 1) } ?? render()
      if fresh != shown {
        if screen != nil {
          try line("\u{1b}[H\u{1b}[J" + fresh.joined(separator: "\n"))
        } else {
          try lines((isPicture && shown != nil ? [""] : []) + fresh)
        }
        try flush()
        shown = fresh
      }
      // A busy store commits far more often than anyone can read.
      var reader = pollfd(fd: STDOUT_FILENO, events: 0, revents: 0)
      let pause = ContinuousClock.now + .milliseconds(50)
      listener.wait()
      if poll(&reader, 1, ContinuousClock.now < pause ? 50 : 0) > 0 { throw ClosedPipe() }
    }
  }
}

extension Terminal {
  /// The lines of standard output; nil where it is no terminal that can be redrawn.
  fileprivate static var screenRows: Int? {
    guard width != nil, ProcessInfo.processInfo.environment["TERM"] != "dumb" else { return nil }
    var size = winsize()
    return ioctl(STDOUT_FILENO, UInt(TIOCGWINSZ), &size) == 0 && size.ws_row > 2 ? Int(size.ws_row) : 24
  }
}

extension [String] {
  fileprivate func cut(to limit: Int) -> [String] {
    count <= limit ? self : prefix(limit - 1) + ["… \(count - limit + 1) more lines"]
  }
}

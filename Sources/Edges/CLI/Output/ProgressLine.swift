import Foundation
import Tallybook

/// One line of standard error that shows how far some work is, on a terminal only.
struct ProgressLine {
  private let title: String
  private let width = Terminal.width(of: STDERR_FILENO)
  private var lastDrawn = ContinuousClock.now
  private var isShown = false

  /// Runs `work`, which reports how much of a total is done, and then clears the line.
  static func showing<Result>(_ title: String, _ work: (@escaping ProgressReport) throws -> Result) rethrows
    -> Result
  {
    var line = ProgressLine(title: title.printable)
    defer { if line.isShown { clear() } }
    return try work { line.draw($0, of: $1) }
  }

  static func clear() { if isatty(STDERR_FILENO) == 1 { Terminal.emit("\r\u{1b}[K") } }

  private mutating func draw(_ done: Int, of total: Int) {
    guard let width, lastDrawn.duration(to: .now) > .milliseconds(100) else { return }
    (lastDrawn, isShown) = (.now, true)
    let percent = total > 0 ? max(0, min(100, done * 100 / total)) : 0
    let bar = String(repeating: "█", count: percent / 5) + String(repeating: "░", count: 20 - percent / 5)
    let text = total > 0 ? "\(percent)% \(bar) \(title)" : "\(title): \(done)"
    Terminal.emit("\r\(text.fitted(to: width - 1))\u{1b}[K")
  }
}

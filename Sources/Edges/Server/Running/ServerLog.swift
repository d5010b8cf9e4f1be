import Foundation
import Synchronization
import Tallybook

/// The server's log, on standard error. If nothing reads standard error, lines are dropped instead of
/// blocking.
final class ServerLog: Sendable {
  private static let backlogLimit = 4096

  private let queue = DispatchQueue(label: "tallybook.journal")
  private let backlog = Atomic(0)

  func note(_ text: String) {
    guard backlog.load(ordering: .relaxed) < Self.backlogLimit else { return }
    backlog.add(1, ordering: .relaxed)
    let line = "\(Timestamp.now) \(text)\n"
    queue.async {
      try? FileHandle.standardError.write(contentsOf: Data(line.utf8))
      self.backlog.subtract(1, ordering: .relaxed)
    }
  }

  var isWritten: Bool { backlog.load(ordering: .relaxed) == 0 }
}

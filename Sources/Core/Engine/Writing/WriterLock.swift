import Foundation

/// The lock, across threads and processes, that covers the log and the keys. Readers never take it.
package final class WriterLock: Sendable {
  /// How long a command waits for it. Its holder may be a process that has been stopped.
  package static let timeout = Duration.seconds(5)

  /// It holds the id of the process that took it last.
  private let file: File
  /// Held while waiting for `file`. A holder who wants the lock again must queue here, and so cannot starve others.
  private let turnstile: File
  private let signature = Array(Int(getpid()).padded(to: 10).utf8)

  init(in folder: Folder) throws {
    file = try File(folder.path(of: "writer"), .create)
    turnstile = try File(folder.path(of: "turnstile"), .create)
  }

  /// Whether any process has ever signed the lock in this folder, which no mere reader does.
  package static func hasBeenTaken(in folder: Folder) -> Bool { folder["writer"].size > 0 }

  /// Whether somebody waits for the lock.
  var isWanted: Bool { turnstile.isLockedElsewhere }

  /// Runs `body` with the lock. It is for one thread at a time.
  package func holding<Result>(timeout: Duration = timeout, _ body: () throws -> Result) throws -> Result {
    let start = ContinuousClock.now
    // Whoever stands in the turnstile may have been stopped too.
    let isQueued = turnstile.lock(until: start + .milliseconds(100))
    let isLocked = file.lock(until: start + timeout)
    if isQueued { turnstile.unlock() }
    guard isLocked else { throw timedOut(after: timeout) }
    defer { file.unlock() }
    try? file.write(signature, at: 0)
    return try body()
  }

  private func timedOut(after timeout: Duration) -> StoreError {
    let holder = (try? file.read(upTo: signature.count, at: 0)).flatMap {
      Int(String(decoding: $0, as: UTF8.self))
    }
    return StoreError(
      .unavailable,
      "\(holder.map { "Process \($0)" } ?? "Another process") holds \(file.path), and has not let go of it in "
        + "\(timeout.components.seconds) seconds. If it has been stopped, continue it or end it.")
  }
}

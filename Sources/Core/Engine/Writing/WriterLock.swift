import Foundation

/// The lock, across threads and processes, that covers the log and the keys. Readers never take it.
package final class WriterLock: Sendable {
  /// How long a command waits for the lock, whose holder may be a stopped process.
  package static let timeout = Duration.seconds(5)

  /// The lock file, which holds the signature of the process that locked it last.
  private let file: File
  /// Held while waiting for `file`. A holder that wants the lock again must queue here, and so cannot starve
  /// other writers.
  private let turnstile: File
  /// This process's id, its PID namespace, the name of its host or container, and the store's path.
  private let signature: [UInt8]

  private static let namespace = Folder("/proc/self/ns").link("pid") ?? ""
  private static var hostName: String {
    var name = [CChar](repeating: 0, count: 256)
    gethostname(&name, name.count - 1)
    return String(decoding: name.prefix { $0 != 0 }.map(UInt8.init(truncatingIfNeeded:)), as: UTF8.self)
  }

  init(in folder: Folder) throws {
    file = try File(folder.path(of: "writer"), .create)
    turnstile = try File(folder.path(of: "turnstile"), .create)
    let lines = [Int(getpid()).padded(to: 10), Self.namespace, Self.hostName, folder.parent.resolved.path]
    signature = Array(lines.map { $0 + "\n" }.joined().utf8)
  }

  /// The store's path when a writer last took this lock. Readers never update the path.
  package static func lastPlace(of store: Folder) -> Folder? {
    let lines = store["locks"].text(of: "writer")?.split(separator: "\n", omittingEmptySubsequences: false)
    return lines?.dropFirst(3).first.flatMap { $0.isEmpty ? nil : Folder(String($0)) }
  }

  /// Whether somebody waits for the lock.
  var isWanted: Bool { turnstile.isLockedElsewhere }

  /// Runs `body` with the lock. Only one thread at a time may call this.
  package func holding<Result>(timeout: Duration = timeout, _ body: () throws -> Result) throws -> Result {
    let start = ContinuousClock.now
    // The turnstile's holder may be a stopped process too, so this wait is short.
    let isQueued = turnstile.lock(until: start + .milliseconds(100))
    let isLocked = file.lock(until: start + timeout)
    if isQueued { turnstile.unlock() }
    guard isLocked else { throw timedOut(after: timeout) }
    defer { file.unlock() }
    try? file.write(signature, at: 0)
    return try body()
  }

  private var holder: String {
    let text = String(decoding: (try? file.read(upTo: 512, at: 0)) ?? [], as: UTF8.self)
    let lines = text.split(separator: "\n", omittingEmptySubsequences: false)
    guard let process = Int(lines[0]) else { return "Another process" }
    let isElsewhere = lines.count > 2 && lines[1] != Self.namespace
    return "Process \(process)" + (isElsewhere ? " of another container or its host (\(lines[2]))" : "")
  }

  private func timedOut(after timeout: Duration) -> StoreError {
    StoreError(
      .unavailable,
      "\(holder) holds \(file.path), and has not let go of it in "
        + "\(timeout.components.seconds) seconds. If it has been stopped, continue it or end it.")
  }
}

import Synchronization

/// The features whose `due` failed at the last tick. A file in the locks folder lists them for other processes.
package final class DueFailures: Sendable {
  package struct Failure: Equatable, Sendable {
    package let feature: String
    /// The message may quote personal data, so it is not saved.
    package let message: String
  }

  private static let note = "due-failures"

  private let folder: Folder
  private let warn: Store.Warning
  private let state = Mutex<[Failure]>([])

  init(in folder: Folder, warn: @escaping Store.Warning) { (self.folder, self.warn) = (folder, warn) }

  /// The failures of this process's last tick.
  package var latest: [Failure] { state.withLock { $0 } }

  /// The features that failed at the last tick, whichever process ran it.
  package var features: [String] { folder.text(of: Self.note)?.split(separator: "\n").map(String.init) ?? [] }

  /// Records the outcome of a tick. A persistent failure is reported only once.
  func report(_ failures: [Failure]) {
    let known = state.withLock { exchange(&$0, with: failures) }
    for failure in failures where !known.contains(where: { $0.feature == failure.feature }) {
      warn(
        "Feature '\(failure.feature)' fails to do what is due, and is tried at each tick. \(failure.message)")
    }
    let names = failures.map(\.feature)
    guard names != features else { return }
    try? names.isEmpty
      ? folder[Self.note].remove() : folder.write(names.joined(separator: "\n"), to: Self.note)
  }
}

import Foundation
import Synchronization

/// When a node was last up to date with the shared log. A node that stays out of contact may miss an erasure.
///
/// The time is saved as the modification time of a file in the log's folder. That file also marks the store as a node
/// if its `node` file is lost.
final class LastContact: Sendable {
  static let file = "log/contact"
  private static let defaultSeconds = 30
  /// The allowed values of `staleSeconds`. An idle node polls the database once a second.
  private static let allowedSeconds = 2...1_000_000_000

  /// How long a node may answer without contact: `staleSeconds` in its `node` file.
  let limit: Duration
  private let path: String
  private let times: Mutex<(made: ContinuousClock.Instant?, saved: ContinuousClock.Instant?)>

  init(in folder: Folder) throws {
    let setting = folder.text(of: BookAddress.file).flatMap { try? JSON(parsing: $0) }?["staleSeconds"]
    guard let seconds = setting.map({ Int($0.description) }) ?? Self.defaultSeconds,
      Self.allowedSeconds.contains(seconds)
    else {
      throw StoreError(
        .damaged,
        "\(folder.path(of: BookAddress.file)) will not do. Its 'staleSeconds' must be a whole number from "
          + "\(Self.allowedSeconds.lowerBound) to \(Self.allowedSeconds.upperBound).")
    }
    limit = .seconds(seconds)
    path = folder.path(of: Self.file)
    // A node of version 1.0 has no such file yet.
    try Self.create(in: folder)
    let saved = try? FileManager.default.attributesOfItem(atPath: path)[.modificationDate] as? Date
    times = Mutex((saved.map { .now - .seconds(abs($0.timeIntervalSinceNow)) }, nil))
  }

  static func create(in folder: Folder) throws {
    guard !folder.contains(file) else { return }
    try folder["log"].write("", to: "contact")
  }

  var isLost: Bool { times.withLock { $0.made.map { $0.duration(to: .now) > limit } ?? true } }

  func note() {
    let now = ContinuousClock.now
    let isDue = times.withLock { times in
      times.made = now
      guard times.saved.map({ $0.duration(to: now) > .milliseconds(500) }) ?? true else { return false }
      times.saved = now
      return true
    }
    // A failure is harmless: the next process just has to reach the database before it answers.
    if isDue { utimes(path, nil) }
  }
}

extension Folder {
  /// The error to report if this store was a node and has lost its `node` file; otherwise nil.
  var lossOfNodeFile: StoreError? {
    guard contains(LastContact.file), !contains(BookAddress.file) else { return nil }
    return StoreError(
      .unavailable,
      "\(path) is a node of a shared book, and has lost its 'node' file. Copy that from another node, or write "
        + "{\"log\":\"URL\",\"book\":\"NAME\"} to it, and restart. To leave the book, back this store up and restore that."
    )
  }
}

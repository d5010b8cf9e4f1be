import Foundation

/// Keeping a node up with the other nodes. On an embedded store, none of this does anything.
extension Store {
  /// How long a follower waits for an announcement before it looks for itself.
  private static let pollInterval = Duration.seconds(1)
  private static let reconnectionDelay: TimeInterval = 0.25

  /// Brings the log up to the shared one.
  package func follow(progress: ProgressReport? = nil) throws {
    try node?.follow(into: self, progress: progress)
  }

  /// The same, but only warns if the database is away. Returns false then.
  @discardableResult
  package func followIfReachable(progress: ProgressReport? = nil) throws -> Bool {
    do { try follow(progress: progress) } catch let error as StoreError where error.kind == .unavailable {
      report(error)
      return false
    }
    report(nil)
    return true
  }

  /// Has queries see what any node has acknowledged so far, unless the database is known to be away.
  package func refresh() {
    guard let node, node.trouble == nil, (try? followIfReachable()) == true else { return }
    try? updateViews()
  }

  /// Follows on a thread of its own, until the store is closed or gone.
  package func keepFollowing() {
    guard let node, node.appointFollower() else { return }
    let thread = Thread { [weak self] in
      let session = node.newSession()
      var announced: Int?
      while !node.isClosed, let isRunning = self?.takeNews(upTo: announced, on: session), isRunning {
        do { announced = try session.waitForCommit(atMost: Self.pollInterval) } catch {
          announced = nil
          Thread.sleep(forTimeInterval: Self.reconnectionDelay)
        }
      }
    }
    thread.name = "tallybook.follow"
    thread.start()
  }

  /// Returns false once the node has stopped.
  private func takeNews(upTo announced: Int?, on session: any SharedLog) -> Bool {
    guard let node else { return false }
    background.enter()
    defer { background.leave() }
    do {
      try node.checkRunning()
      // While this process writes, the commits are its own.
      if try node.isWriting || announced ?? .max <= tip.length { return true }
      // A writer with a backlog has folded the news onto it, and will write the views itself.
      if try node.follow(into: self, on: session) || node.trouble != nil, !node.isClosed,
        try !lock.holding({ writer.hasBacklog })
      {
        try updateViews()
        bell.ring()
        snapshotIfDue(at: try position)
      }
      report(nil)
    } catch {
      report(error as? StoreError ?? StoreError(.unavailable, "\(error)"))
    }
    return (try? node.checkRunning()) != nil
  }

  /// Warns when trouble begins and when it ends.
  private func report(_ trouble: StoreError?) {
    guard let node, node.note(trouble) else { return }
    switch trouble {
    case nil: warn("The node follows \(node.address) again.")
    case let away? where away.kind == .unavailable:
      warn("\(away) Queries may miss what other nodes have written.")
    case let fault?: warn(fault.description)
    }
  }
}

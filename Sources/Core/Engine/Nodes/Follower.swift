import Foundation
import Synchronization

/// Keeps a node's log and views up to date with the shared log.
package final class Follower: Sendable {
  /// How long the follower waits for a commit notification before it polls the shared log.
  private static let pollInterval = Duration.seconds(1)
  private static let reconnectionDelay: TimeInterval = 0.25

  package let node: Node
  private let views: LiveViews
  private let notifier: CommitNotifier
  private let warn: Store.Warning
  private let hasStarted = Atomic(false)
  private let lastFailure = Mutex<ContinuousClock.Instant?>(nil)
  private let working = DispatchGroup()

  init(_ node: Node, views: LiveViews, notifier: CommitNotifier, warn: @escaping Store.Warning) {
    self.node = node
    self.views = views
    self.notifier = notifier
    self.warn = warn
  }

  /// Catches up with the shared log. If the database is unreachable, it warns and returns false.
  @discardableResult
  package func followIfReachable(progress: ProgressReport? = nil) throws -> Bool {
    do { try node.follow(progress: progress) } catch let error as StoreError where error.kind == .unavailable
    {
      lastFailure.withLock { $0 = .now }
      report(error)
      return false
    }
    report(nil)
    return true
  }

  /// Catches up with every commit that any node has acknowledged, unless the last attempt to follow failed.
  package func refresh() { if node.trouble == nil { _ = try? followIfReachable() } }

  /// Throws if the node has stopped, or has been cut off from its book for too long to answer queries.
  func checkIsCurrent() throws {
    try node.checkRunning()
    guard node.contact.isLost else { return }
    if !hasStarted.load(ordering: .relaxed) || node.isClosed, isTimeToRetry() { try followIfReachable() }
    guard node.contact.isLost else { return }
    throw StoreError(
      .unavailable,
      "This node has been cut off from \(node.address) for over \(node.contact.limit.components.seconds) seconds. "
        + "It answers no queries until it has caught up, since it may have missed an erasure or a logout.")
  }

  /// Limits the retry rate, so that successive queries do not each wait for an unreachable database.
  private func isTimeToRetry() -> Bool {
    lastFailure.withLock { $0.map { $0.duration(to: .now) > Self.pollInterval } ?? true }
  }

  /// Follows the shared log on a dedicated thread, until the follower is closed or deallocated.
  package func start() {
    guard !hasStarted.exchange(true, ordering: .relaxed) else { return }
    let thread = Thread { [weak self, node] in
      let session = node.newSession()
      var announced: Int?
      while !node.isClosed, self?.takeNews(upTo: announced, on: session) == true {
        do { announced = try session.waitForCommit(atMost: Self.pollInterval) } catch {
          announced = nil
          Thread.sleep(forTimeInterval: Self.reconnectionDelay)
        }
      }
    }
    thread.name = "tallybook.follow"
    thread.start()
  }

  func close() {
    node.close()
    working.wait()
  }

  /// Returns false once the node has stopped.
  private func takeNews(upTo announced: Int?, on session: any SharedLog) -> Bool {
    working.enter()
    defer { working.leave() }
    do {
      try node.checkRunning()
      // While this process is the writer, every new commit is its own.
      if node.isWriting { return true }
      if let announced, try announced <= node.tip.length {
        node.contact.note()
        return true
      }
      if try node.follow(on: session) || node.trouble != nil, !node.isClosed {
        try views.catchUp()
        notifier.notify()
      }
      report(nil)
    } catch {
      report(error as? StoreError ?? StoreError(.unavailable, "\(error)"))
    }
    return (try? node.checkRunning()) != nil
  }

  /// Warns when following starts to fail, and when it recovers.
  private func report(_ trouble: StoreError?) {
    guard node.note(trouble) else { return }
    switch trouble {
    case nil: warn("The node follows \(node.address) again.")
    case let away? where away.kind == .unavailable:
      warn("\(away) Queries may miss what other nodes have written, and will soon be refused.")
    case let fault?: warn(fault.description)
    }
  }
}

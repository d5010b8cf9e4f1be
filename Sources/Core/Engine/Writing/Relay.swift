import Dispatch
import TallybookLog

/// Where a relay gets its later groups from, and where the replies to each go once it is durable.
struct GroupSource {
  /// Nil ends the run.
  let next: () -> ArraySlice<Request>?
  let landed: ([Reply]) -> Void
}

/// Takes groups of commands to the log, and keeps the deciding thread busy while one is hashed and flushed.
struct Relay {
  /// From this many events on, it pays to write the log on another core.
  private static let parallelThreshold = 16

  /// A group that has been decided. It may have ended early, with fewer replies than requests.
  private struct Leg {
    let batch: LogBatch
    let replies: [Reply]
    let requests: Int
  }

  let log: Log
  /// On a node, the shared log takes each group first.
  let node: Node?
  let keys: KeyRing
  let queue: DispatchQueue

  /// Commits groups one after another, and decides each while the one before is on its way. It stops early after
  /// one that has ended early or erases a user, whose key must go before anything else is decided.
  ///
  /// - Returns: The log's head.
  /// - Throws: Why a group has failed. Those before it have had their replies.
  func run(
    _ first: ArraySlice<Request>, then source: GroupSource, after head: LogHead,
    decide: (ArraySlice<Request>, LogBatch) throws -> [Reply]
  ) throws -> LogHead {
    func leg(_ group: ArraySlice<Request>, _ batch: LogBatch) throws -> Leg {
      Leg(batch: batch, replies: try decide(group, batch), requests: group.count)
    }
    var current = try leg(first, LogBatch(after: head))
    while true {
      let mustEnd = current.replies.count < current.requests || keys.hasRetired
      let (appended, decided) = try append(current.batch) {
        mustEnd ? nil : try source.next().map { try leg($0, LogBatch(following: current.batch)) }
      }
      let head = try appended.get()
      if mustEnd { try keys.destroyRetired() }
      source.landed(current.replies)
      guard let next = try decided.get() else { return head }
      next.batch.rebase(on: head)
      current = next
    }
  }

  /// Saves the new keys, and then appends the batch.
  func append<Work>(_ batch: LogBatch, meanwhile work: () throws -> Work) throws -> (
    Result<LogHead, any Error>, Result<Work, any Error>
  ) {
    // Until this returns, nobody changes the batch, and the queue has the outcome to itself.
    nonisolated(unsafe) let batch = batch
    // Deciding the next group changes the keys, so those of this one are set aside.
    let append = { @Sendable [log, node, changes = node == nil ? [:] : keys.changes] in
      try log.append(batch) { try node?.publish(batch, endingAt: $0, keys: changes) }
    }
    try keys.saveCreated()
    guard batch.position - batch.base.position >= Self.parallelThreshold else {
      return (Result { batch.isEmpty ? batch.base : try append() }, Result(catching: work))
    }
    nonisolated(unsafe) var appended: Result<LogHead, any Error> = .success(batch.base)
    let done = DispatchSemaphore(value: 0)
    queue.async {
      appended = Result(catching: append)
      done.signal()
    }
    let worked = Result(catching: work)
    done.wait()
    return (appended, worked)
  }
}

extension ArraySlice<Request> {
  /// Cut so that each part has `size` commands at most.
  func groups(of size: Int) -> [ArraySlice<Request>] {
    guard count > size else { return [self] }
    var (groups, start, commands) = ([ArraySlice<Request>](), startIndex, 0)
    for index in indices where self[index].isCommand {
      if commands == size {
        groups.append(self[start..<index])
        (start, commands) = (index, 0)
      }
      commands += 1
    }
    return groups + [self[start...]]
  }
}

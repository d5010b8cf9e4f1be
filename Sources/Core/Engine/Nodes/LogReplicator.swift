import TallybookLog

/// Copies commits from the shared log into a node's local log. A commit is stored only after its hashes are
/// verified.
struct LogReplicator {
  let folder: Folder
  let events: EventLog
  let locks: Locks
  let address: BookAddress
  let session: any SharedLog
  var progress: ProgressReport?

  /// - Parameters:
  ///   - own: Where the store's log ended before `tip` was read. The local log cannot have been ahead of
  ///     `tip` then.
  ///   - tip: Where the shared log ends.
  /// - Throws: A `StoreError` of kind `damaged`, if the two logs have different histories.
  func run(from own: SharedHead, to tip: SharedHead) throws {
    guard own != tip else { return }
    guard own.length < tip.length else {
      throw divergence("the book ends at position \(tip.mark.position), without all that this node holds")
    }
    while case let reached = try SharedHead(events.head), reached.length < tip.length {
      try progress?(reached.mark.position, tip.mark.position)
      let commits = try session.commits(past: reached.length)
      do { try locks.writer().holding { try take(commits) } } catch let fault as Malformed {
        throw divergence("the book's next commit cannot be read, for \(fault)")
      }
      locks.notifier.notify()
    }
  }

  private func take(_ commits: [SharedCommit]) throws {
    guard let end = commits.last?.end else { throw Malformed("it is missing") }
    let head = try events.log.settledHead()
    // Another thread or process may have copied some of these commits already.
    let news = commits.filter { $0.end.length > SharedHead(head).length }
    guard !news.isEmpty else { return }

    let batch = LogBatch(after: head)
    var keys = KeyFile.Changes()
    for commit in news {
      try batch.add(changeSet: commit.records, endingAt: commit.end.mark)
      keys.merge(commit.keys) { $1 }
    }
    _ = try events.log.append(batch, after: head) { reached in
      guard SharedHead(reached) == end else {
        throw divergence(
          "the book's records up to position \(end.mark.position) do not lead to its root from here")
      }
      try events.keys.adopt(keys)
    }
  }

  private func divergence(_ what: String) -> StoreError {
    StoreError(
      .damaged,
      "\(folder.path) has stopped, at position \((try? events.head.position) ?? 0), since \(address) has another "
        + "history: \(what). If the database has lost commits or is damaged, 'tally backup' saves what this node "
        + "holds. If the database is as it should be, delete the node and make a new one.")
  }
}

import Synchronization
import TallybookLog

/// Read transactions of one generation that are kept open between queries.
///
/// Beginning a read, opening each table and setting up the projections cost more than most queries do. An
/// open read stops LMDB from reusing pages, so the pool is emptied often.
final class ReaderPool: Sendable {
  /// Sendable because a read is either in the pool or used by one thread.
  private struct IdleRead: @unchecked Sendable { let views: ViewState }

  private static let capacity = 16

  private let idle = Locked<[IdleRead]>([])
  /// Reads of commits before this one are not taken back.
  private let oldestCommit = Atomic(0)

  func take() -> ViewState? { idle.withLock { $0.popLast() }?.views }

  func put(_ views: ViewState) {
    views.transaction.layers = []
    let (reader, commit) = (IdleRead(views: views), views.transaction.commit)
    idle.withLock {
      if $0.count < Self.capacity, commit >= oldestCommit.load(ordering: .relaxed) { $0.append(reader) }
    }
  }

  /// Ends the reads of earlier commits: the idle ones now, and those in use when they come back. Otherwise they would
  /// keep the next flush from reusing the pages that this commit has replaced.
  func retireReads(before commit: Int) {
    oldestCommit.store(commit, ordering: .relaxed)
    empty()
  }

  func empty() { _ = idle.withLock { exchange(&$0, with: []) } }
}

import Synchronization

/// Read transactions of one generation that are kept open between queries.
///
/// Beginning a read, opening each table and setting up the projections cost more than most queries do. An
/// open read stops LMDB from reusing pages, so the pool is emptied often.
final class ReaderPool: Sendable {
  /// Sendable because a read is either in the pool or used by one thread.
  private struct IdleRead: @unchecked Sendable { let views: ViewState }

  private static let capacity = 16

  private let idle = Mutex<[IdleRead]>([])

  func take() -> ViewState? { idle.withLock { $0.popLast() }?.views }

  func put(_ views: ViewState) {
    views.transaction.layers = []
    let reader = IdleRead(views: views)
    idle.withLock { if $0.count < Self.capacity { $0.append(reader) } }
  }

  func empty() { _ = idle.withLock { exchange(&$0, with: []) } }
}

import Synchronization

/// Reads of one generation that are kept open between queries.
///
/// Beginning a read, finding each table in it and setting up the projections cost more than most queries do. An open
/// read keeps LMDB from using its pages again, so the pool is emptied often.
final class ReaderPool: Sendable {
  /// Sendable because it is either in the pool or with one thread.
  private struct Idle: @unchecked Sendable { let views: ViewState }

  private static let capacity = 16

  private let idle = Mutex<[Idle]>([])

  func take() -> ViewState? { idle.withLock { $0.popLast() }?.views }

  func put(_ views: ViewState) {
    views.transaction.layers = []
    let reader = Idle(views: views)
    idle.withLock { if $0.count < Self.capacity { $0.append(reader) } }
  }

  func empty() { _ = idle.withLock { exchange(&$0, with: []) } }
}

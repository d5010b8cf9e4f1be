import Foundation

/// A value behind a lock that many threads take for every request.
///
/// On Linux a `Mutex` spins, and then passes to a sleeping thread. With more threads than cores, the others then queue
/// behind a thread that is not running.
///
/// Sendable because `lock` guards `value`.
@usableFromInline
package final class Locked<Value: Sendable>: @unchecked Sendable {
  @usableFromInline let lock = NSLock()
  @usableFromInline @exclusivity(unchecked) var value: Value

  package init(_ value: Value) { self.value = value }

  @inlinable @inline(__always)
  package func withLock<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
    lock.lock()
    defer { lock.unlock() }
    return try body(&value)
  }
}

import Synchronization

/// Limits the memory of large responses that clients have not read yet, per caller and in total.
final class ResponseBudget: Sendable {
  /// A reservation in the budget, which is released on `deinit`.
  final class Lease: Sendable {
    private let giveBack: @Sendable () -> Void

    fileprivate init(giveBack: @escaping @Sendable () -> Void) { self.giveBack = giveBack }

    deinit { giveBack() }
  }

  /// A response of this size or less always gets through.
  private static let freeBytes = 8 << 10
  private static let limits = (holder: 16 << 20, all: 128 << 20)

  private let held = Mutex<(all: Int, byHolder: [String: Int])>((0, [:]))

  /// Throws while the holder's unread bytes, or the total, exceed the limit.
  func checkRoom(for holder: String) throws {
    let isFull = held.withLock { $0.all > Self.limits.all || $0.byHolder[holder] ?? 0 > Self.limits.holder }
    if isFull { throw Throttled(reason: "responses_unread", seconds: 1) }
  }

  /// Counts the response against the budget until it is sent. With `mayRefuse`, a large response is refused
  /// if there is no room.
  func counting(_ response: HTTPResponse, for holder: String, mayRefuse: Bool) throws -> HTTPResponse {
    guard case .bytes(let bytes) = response.body, case let size = bytes.count, size > Self.freeBytes else {
      return response
    }
    if mayRefuse { try checkRoom(for: holder) }
    add(size, for: holder)
    var response = response
    response.lease = Lease { self.add(-size, for: holder) }
    return response
  }

  private func add(_ count: Int, for holder: String) {
    held.withLock { held in
      let sum = held.byHolder[holder, default: 0] + count
      (held.all, held.byHolder[holder]) = (held.all + count, sum == 0 ? nil : sum)
    }
  }
}

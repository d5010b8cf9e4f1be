import Synchronization
import Tallybook

/// Holds large request bodies while they arrive, and shares a bounded amount of memory fairly among their
/// senders.
///
/// While there is room, a sender may use up to 32 MiB. Once the budget is full, each sender is entitled to an
/// equal share. A body beyond that share is refused, or dropped to make room for a body within its sender's
/// share.
final class UploadBudget: Sendable {
  /// A body of this size or less always gets through.
  static let freeBytes = 4 << 10

  /// Pictures have their own budget, so that uploads cannot crowd out batches.
  static let pictures = UploadBudget()

  /// A body that has arrived whole cannot be dropped, so senders within their share use the reserve until it is freed.
  private static let limits = (sender: 32 << 20, all: 128 << 20, reserve: 64 << 20)
  private static let overShare = Throttled(reason: "uploads_under_way", seconds: 1)

  /// Identifies a body until it is released.
  struct Ticket {
    fileprivate let sender: String
    fileprivate let number: Int
  }

  private struct Share {
    var size = 0
    /// The unfinished bodies, by ticket number.
    var arriving: [Int: [UInt8]] = [:]
    var wholeSizes: [Int: Int] = [:]
  }

  private struct State {
    var size = 0
    var shares: [String: Share] = [:]
    var lastNumber = 0
  }

  private let state = Mutex(State())

  /// Starts an empty body.
  func open(for sender: String) -> Ticket {
    state.withLock { state in
      state.lastNumber += 1
      state.shares[sender, default: Share()].arriving[state.lastNumber] = []
      return Ticket(sender: sender, number: state.lastNumber)
    }
  }

  /// Adds to a body. Throws if there is no room for it, or if the body has been dropped.
  func append(_ bytes: Bytes, to ticket: Ticket) throws {
    try state.withLock { state in
      guard state.shares[ticket.sender]?.arriving[ticket.number] != nil,
        let size = state.shares[ticket.sender]?.size, size + bytes.count <= Self.limits.sender
      else { throw Self.overShare }
      if state.size + bytes.count > Self.limits.all {
        try Self.makeRoom(for: bytes.count, besides: size, in: &state)
      }
      state.size += bytes.count
      state.shares[ticket.sender]?.size += bytes.count
      state.shares[ticket.sender]?.arriving[ticket.number]?.append(contentsOf: bytes)
    }
  }

  /// Hands over a body that has arrived whole. It counts until it is released. Throws if it has been dropped.
  func finish(_ ticket: Ticket) throws -> [UInt8] {
    try state.withLock { state in
      guard let body = state.shares[ticket.sender]?.arriving.removeValue(forKey: ticket.number) else {
        throw Self.overShare
      }
      state.shares[ticket.sender]?.wholeSizes[ticket.number] = body.count
      return body
    }
  }

  func release(_ ticket: Ticket) { state.withLock { Self.release(ticket, in: &$0) } }

  /// Drops the newest unfinished bodies of the senders who are furthest beyond their share.
  private static func makeRoom(for count: Int, besides held: Int, in state: inout State) throws {
    let fairShare = limits.all / state.shares.count
    guard held + count <= fairShare else { throw overShare }
    while state.size + count > limits.all,
      let (sender, share) = state.shares.lazy.filter({ $1.size > fairShare && !$1.arriving.isEmpty })
        .max(by: { $0.value.size < $1.value.size }),
      let newest = share.arriving.keys.max()
    {
      release(Ticket(sender: sender, number: newest), in: &state)
    }
    guard state.size + count <= limits.all + limits.reserve else {
      throw Refusal(
        .unavailable, reason: "busy", message: "Too many large requests are under way. Send it again.")
    }
  }

  private static func release(_ ticket: Ticket, in state: inout State) {
    guard var share = state.shares.removeValue(forKey: ticket.sender) else { return }
    let size =
      share.arriving.removeValue(forKey: ticket.number)?.count
      ?? share.wholeSizes.removeValue(forKey: ticket.number) ?? 0
    share.size -= size
    state.size -= size
    if !share.arriving.isEmpty || !share.wholeSizes.isEmpty { state.shares[ticket.sender] = share }
  }
}

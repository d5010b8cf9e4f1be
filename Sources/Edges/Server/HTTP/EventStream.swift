import Synchronization

/// The body of a server-sent event stream, in which only the latest event of each name matters.
///
/// It holds the event being sent and one more for each name, so a slow client takes no more memory than a
/// fast client. The connection is suspended while there is nothing to send.
final class EventStream: Sendable {
  struct Event {
    /// The query that this event answers, on a stream with several queries.
    var name: String?
    /// One line, without its end. It is never copied, so many streams can share it.
    let data: [UInt8]
    /// An event is skipped if the previous event with its name had the same version.
    var version: (any Hashable & Sendable)?
  }

  private struct State {
    var sending: [ArraySlice<UInt8>] = []
    var sentVersions: [String?: AnyHashable] = [:]
    var waiting: [Event] = []
    /// How many queries have yet to send their last event.
    var openQueries = 0
    var connection: Connection?
    var suspendedSince: ContinuousClock.Instant?
    var onDiscard: (@Sendable () -> Void)?

    var isFinished: Bool { openQueries == 0 }

    mutating func wake() {
      if suspendedSince.take() != nil { connection?.resumeSoon() }
    }
  }

  /// After this much silence, a comment is sent to show proxies and the client that the stream is alive.
  private static let heartbeat = Duration.seconds(15)
  private static let (opening, closing, comment) = (bytes("data: "), bytes("\n\n"), bytes(":\n\n"))

  let queryCount: Int
  private let state: Mutex<State>

  init(queryCount: Int) {
    self.queryCount = queryCount
    state = Mutex(State(openQueries: queryCount))
  }

  /// Queues an event, replacing any unsent event with the same name. The stream ends after each query's last
  /// event.
  func send(_ event: Event, isLast: Bool = false) {
    state.withLock { state in
      guard !state.isFinished else { return }
      if let index = state.waiting.firstIndex(where: { $0.name == event.name }) {
        state.waiting[index] = event
      } else {
        state.waiting.append(event)
      }
      if isLast { state.openQueries -= 1 }
      state.wake()
    }
  }

  func beatIfDue(at time: ContinuousClock.Instant) {
    state.withLock { state in
      guard let since = state.suspendedSince, since + Self.heartbeat <= time else { return }
      if state.connection?.socket.hasHungUp == true { state.openQueries = 0 }
      state.sending = [Self.comment]
      state.wake()
    }
  }

  /// Ends the stream if its client has gone, which goes unnoticed during a suspension. Returns whether it has
  /// ended.
  func endIfAbandoned() -> Bool {
    state.withLock { state in
      if state.suspendedSince != nil, state.connection?.socket.hasHungUp == true {
        state.openQueries = 0
        state.wake()
      }
      return state.isFinished && state.waiting.isEmpty && state.sending.isEmpty
    }
  }

  func onDiscard(_ action: @escaping @Sendable () -> Void) { state.withLock { $0.onDiscard = action } }

  // MARK: - For the daemon

  func attach(to connection: Connection) { state.withLock { $0.connection = connection } }

  /// Fills the buffer, and returns the number of bytes; nil at the end of the stream.
  func read(into buffer: UnsafeMutableRawBufferPointer) -> Int? {
    state.withLock { state in
      while state.sending.isEmpty, !state.waiting.isEmpty {
        let event = state.waiting.removeFirst()
        let version = event.version.map { AnyHashable($0) }
        guard version == nil || version != state.sentVersions[event.name] else { continue }
        let opening = event.name.map { Self.bytes("event: \($0)\ndata: ") } ?? Self.opening
        (state.sending, state.sentVersions[event.name]) = ([opening, event.data[...], Self.closing], version)
      }
      var count = 0
      while count < buffer.count, let piece = state.sending.first {
        let part = piece.prefix(buffer.count - count)
        part.withUnsafeBytes {
          UnsafeMutableRawBufferPointer(rebasing: buffer[count...]).copyMemory(from: $0)
        }
        count += part.count
        state.sending[0] = piece.dropFirst(part.count)
        if state.sending[0].isEmpty { state.sending.removeFirst() }
      }
      guard count == 0 else { return count }
      if state.isFinished { return nil }
      state.connection?.suspend()
      state.suspendedSince = .now
      return 0
    }
  }

  /// Call this when the stream will not be read again.
  func discard() {
    let action = state.withLock { state in
      defer { state = State() }
      return state.onDiscard
    }
    action?()
  }

  private static func bytes(_ text: String) -> ArraySlice<UInt8> { ArraySlice(text.utf8) }
}

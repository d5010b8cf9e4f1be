import Synchronization
import Tallybook
import TallybookCMicroHTTP

/// Speaks HTTP through libmicrohttpd, which serves all connections from one thread. A request that has arrived is
/// suspended while a task answers it.
final class Daemon: Sendable {
  struct Limits {
    var connections = 20_000
    /// Zero for any number.
    var connectionsPerAddress = 0
    var idleSeconds = 60
  }

  /// Answers a request by calling its second argument, on any thread. It must not block.
  typealias Responder = @Sendable (HTTPRequest, @escaping @Sendable (HTTPResponse) -> Void) -> Void

  /// Passes the upload budget's key for a request to its second argument, on any thread. It must not block.
  typealias Identifier =
    @Sendable (HTTPRequest, @escaping @Sendable (Result<String, any Error>) -> Void) -> Void

  /// For the request's line and headers, and then as the response's buffer. Cookies take twice their size in it.
  private static let memoryPerConnection = 24 << 10

  private let limits: Limits
  private let identify: Identifier
  private let respond: Responder
  private let handle = Mutex<UInt>(0)
  private let uploads = UploadBudget()
  /// Every open connection, with the time since which the server has been waiting for the client.
  private let waits = Mutex<[ClientSocket: ContinuousClock.Instant?]>([:])
  private let answering = Atomic(0)
  private let isStopping = Atomic(false)

  init(limits: Limits, identify: @escaping Identifier, respond: @escaping Responder) {
    self.limits = limits
    self.identify = identify
    self.respond = respond
  }

  /// Whether every request that has arrived has had its whole response.
  var isIdle: Bool { answering.load(ordering: .relaxed) == 0 }

  /// Serves until the process ends.
  func start(on socket: ListeningSocket) throws(StartFailure) {
    let started = tallybook_start_daemon(
      socket.descriptor, UInt32(limits.connections), UInt32(limits.connectionsPerAddress),
      UInt32(limits.idleSeconds), Self.memoryPerConnection, Unmanaged.passRetained(self).toOpaque(),
      { daemon, connection, _, change in
        let since: ContinuousClock.Instant?? = change == tallybook_connected ? .some(.now) : nil
        borrowed(daemon, as: Daemon.self)?.waits.withLock { $0[Connection(connection).socket] = since }
      },
      { daemon, connection, path, method, _, upload, uploadSize, slot in
        guard let daemon = borrowed(daemon, as: Daemon.self), let path, let method, let uploadSize, let slot
        else { return tallybook_hang_up }
        let connection = Connection(connection)
        if let exchange = borrowed(slot.pointee, as: Exchange.self) {
          defer { uploadSize.pointee = 0 }
          return daemon.proceed(
            with: exchange, on: connection, Bytes(start: upload, count: uploadSize.pointee))
        }
        var head = connection.head(method: String(cString: method), path: String(cString: path))
        if daemon.isStopping.load(ordering: .relaxed) { head.fault = Refusal.stopping }
        let exchange = Exchange(head, budget: daemon.uploads)
        slot.pointee = Unmanaged.passRetained(exchange).toOpaque()
        if exchange.isRefusedUnread {
          daemon.answer(exchange, on: connection)
        } else if exchange.needsSender {
          daemon.identifySender(of: exchange, on: connection)
        }
        return tallybook_go_on
      },
      { daemon, connection, slot, _ in
        guard let exchange = slot?.pointee.map({ Unmanaged<Exchange>.fromOpaque($0) })?.takeRetainedValue()
        else {
          return
        }
        slot?.pointee = nil
        borrowed(daemon, as: Daemon.self)?.complete(exchange, on: Connection(connection))
      })
    guard let started else { throw StartFailure(.refused, "libmicrohttpd could not start.") }
    handle.withLock { $0 = UInt(bitPattern: started) }
  }

  /// Takes no new connection, refuses new requests on the others, and closes each after its response.
  func stopAccepting() {
    isStopping.store(true, ordering: .relaxed)
    handle.withLock { ClientSocket(descriptor: MHD_quiesce_daemon(OpaquePointer(bitPattern: $0))).cutOff() }
  }

  /// Closes connections that send too slowly. Each byte resets the idle timeout, so that timeout cannot catch
  /// them.
  func dropSlowClients() {
    let earliest = ContinuousClock.now - .seconds(2 * limits.idleSeconds)
    waits.withLock { for case (let socket, let since?) in $0 where since < earliest { socket.cutOff() } }
  }

  private func proceed(with exchange: Exchange, on connection: Connection, _ upload: Bytes) -> MHD_Result {
    if var response = exchange.response {
      if isStopping.load(ordering: .relaxed) { response.headers.append(("Connection", "close")) }
      if case .bytes = response.body {
        setWait(of: connection, since: .now)
        // libmicrohttpd takes a copy.
        exchange.response?.body = .bytes([])
      }
      return connection.queue(response)
    }
    let isRepeatedHead = exchange.awaitsRepeatedHead
    exchange.awaitsRepeatedHead = false
    if !upload.isEmpty {
      exchange.take(upload)
    } else if !exchange.isBeingAnswered, !isRepeatedHead {
      answer(exchange, on: connection)
    }
    return tallybook_go_on
  }

  /// No byte of a large body is read until its sender is known.
  private func identifySender(of exchange: Exchange, on connection: Connection) {
    exchange.awaitsRepeatedHead = true
    connection.suspend()
    identify(exchange.request) { sender in
      exchange.setSender(sender)
      connection.resume()
    }
  }

  private func answer(_ exchange: Exchange, on connection: Connection) {
    exchange.isBeingAnswered = true
    answering.add(1, ordering: .relaxed)
    setWait(of: connection, since: nil)
    connection.suspend()
    respond(exchange.request) { response in
      exchange.response = response
      connection.resume()
    }
  }

  private func complete(_ exchange: Exchange, on connection: Connection) {
    if exchange.isRefusedUnread { connection.socket.linger() }
    if case .events(let stream) = exchange.response?.body { stream.discard() }
    if exchange.isBeingAnswered { answering.subtract(1, ordering: .relaxed) }
    setWait(of: connection, since: .now)
  }

  private func setWait(of connection: Connection, since: ContinuousClock.Instant?) {
    waits.withLock { $0[connection.socket] = .some(since) }
  }
}

/// The object behind a C callback's context.
func borrowed<Object: AnyObject>(_ context: UnsafeMutableRawPointer?, as _: Object.Type) -> Object? {
  context.map { Unmanaged<Object>.fromOpaque($0).takeUnretainedValue() }
}

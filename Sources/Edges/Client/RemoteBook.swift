import Foundation

/// A book on a server, as an app uses it. It keeps the login, a queue of commands and a cache of answers on the device.
///
/// Its methods throw a `Refusal`, or a `CancellationError`. Without an answer from the server, the refusal is
/// `unavailable` with the reason `unreachable`.
public final class RemoteBook: Sendable {
  /// What an app may set when it opens a book.
  public struct Options: Sendable {
    /// Where the login is kept. By default it is a file in the book's folder.
    public var credentials: (any CredentialStore)?
    /// Returns the zone for local days, and is called for each request. By default the device's zone; nil
    /// means the user's home zone.
    public var zone: @Sendable () -> Zone? = { .device }
    /// How long a request may be silent before it counts as lost.
    public var timeout = Duration.seconds(30)
    /// The shortest and the longest delay before the queue or the live queries retry.
    public var retryDelays: ClosedRange<Duration> = .milliseconds(500) ... .seconds(30)

    /// The defaults.
    public init() {}
  }

  let server: Server
  let options: Options
  let logins: Logins

  private init(_ url: URL, storage: String, options: Options) throws {
    self.options = options
    server = try Server(url, options: options)
    logins = try Logins(
      in: Folder(URL(fileURLWithPath: storage).standardized), server: server, options: options)
  }

  deinit { Task { [logins] in await logins.close() } }

  /// Opens a book, which needs no network. If a login was kept, its queue starts to be sent.
  ///
  /// - Parameters:
  ///   - url: The server's address, without `/v1`.
  ///   - storage: A folder for this server alone, which is made if it is missing.
  ///   - options: What differs from the defaults.
  /// - Returns: The book.
  /// - Throws: A `Refusal` for a wrong address, or a folder that cannot be used.
  public static func open(_ url: URL, storage: String, options: Options = Options()) async throws
    -> RemoteBook
  {
    try await refusing {
      let book = try RemoteBook(url, storage: storage, options: options)
      try await book.logins.start()
      return book
    }
  }

  /// Stops sending and observing. The queue stays on disk for the next `open`. An app need not call this
  /// before it exits.
  public func close() async { await logins.close() }

  /// Sends a command now, ahead of any that are queued, and returns once it is on the server's disk.
  ///
  /// - Parameters:
  ///   - command: The command to send.
  ///   - id: The idempotency key. After `unavailable` the command may have been committed; retry with the
  ///     same key.
  ///   - time: When a health or focus command happened; by default the server's clock.
  ///   - zone: The zone for its local day; by default that of the options.
  /// - Returns: The command's result and its position in the log.
  /// - Throws: A `Refusal`.
  @discardableResult
  public func send<Command: BookCommand>(
    _ command: Command, id: String? = nil, at time: Timestamp? = nil, zone: Zone? = nil
  ) async throws -> CommandReceipt<Command.Result> {
    let call = try Call(command).in(zone ?? options.zone(), as: Command.codec.schema)
    let line = try await send(call.setting("at", to: time.map { .string($0.padded) }), id: id)
    return CommandReceipt(
      position: line.position, isDuplicate: line.isDuplicate, result: try line.result.result())
  }

  /// Asks the server. The answer reflects every committed command from this device.
  public func query<Query: BookQuery>(_ query: Query) async throws -> Query.Result {
    try await ask(Call(query), as: Query.codec.schema).result()
  }

  func send(_ call: Call, id: String? = nil) async throws -> ResultLine {
    let id = try Self.checked(id)
    return try await authorized { session, token in
      let line = try await server.send(call, id: id, token: token).line()
      await session?.noteWrite(at: line.position)
      return line
    }
  }

  func ask(_ query: Call, as schema: Schema) async throws -> JSON {
    let query = query.in(options.zone(), as: schema)
    return try await authorized { session, token in
      let position = await session?.writtenPosition
      do {
        return try await server.ask(query.setting("minPosition", to: position.map { JSON($0) }), token: token)
          .result
      } catch let refusal as Refusal where refusal.isLag {
        guard await session?.forgetWritesIfLost() == true else { throw refusal }
        return try await server.ask(query, token: token).result
      }
    }
  }

  /// Runs a request as whoever is logged in, if anybody is, and notes when the server has ended their login.
  func authorized<Value>(_ request: (Session?, _ token: String?) async throws -> Value) async throws -> Value
  {
    try await Self.refusing {
      let (session, token) = try logins.current()
      do { return try await request(session, token) } catch let refusal as Refusal {
        if let token { await session?.heed(refusal, of: token) }
        throw refusal
      }
    }
  }

  /// Checks that the id fits in a header, or generates an id, since a network stack may repeat a request by
  /// itself.
  static func checked(_ id: String?) throws -> String {
    guard id?.isID != false else { throw Refusal.invalid("bad_value", "An 'id' must be \(String.idRule).") }
    return id ?? UUID().uuidString
  }

  /// Converts every error except cancellation into a `Refusal`.
  static func refusing<Value>(_ body: () async throws -> Value) async throws -> Value {
    do { return try await body() } catch  where !(error is CancellationError) {
      throw Refusal(onDevice: error)
    }
  }
}

extension Zone {
  /// The device's zone: by name if the server knows that name, and otherwise by offset.
  fileprivate static var device: Zone {
    let zone = TimeZone.autoupdatingCurrent
    return Zone(zone.identifier) ?? Zone(offsetMinutes: zone.secondsFromGMT() / 60)
  }
}

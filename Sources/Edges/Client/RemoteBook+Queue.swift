extension RemoteBook {
  /// Who is logged in, and what has become of their queued commands.
  public var status: SyncStatus { logins.status.current }

  /// The status now, and after each change, until the book is closed. A slow reader skips to the latest.
  public var statusUpdates: AsyncStream<SyncStatus> { logins.status.updates }

  /// Puts a command into the user's queue, and returns once it is on the device's disk.
  ///
  /// The queue is sent in order as soon as possible, and each command is committed once, even if the app is
  /// killed. A command that the server refuses appears in `status.refused`, and the later commands are still
  /// sent.
  ///
  /// - Parameters:
  ///   - command: The command to queue.
  ///   - id: The idempotency key; by default a random one. Queuing the same command with it again adds
  ///     nothing.
  ///   - time: When the command happened; by default now. Only health and focus commands use this time.
  ///   - zone: The zone for its local day; by default that of the options.
  /// - Returns: The command as it is queued.
  /// - Throws: A `Refusal` if a field is invalid, the command holds a password or a token, there is no user,
  ///   or the disk fails.
  @discardableResult
  public func enqueue<Command: BookCommand>(
    _ command: Command, id: String? = nil, at time: Timestamp = .now, zone: Zone? = nil
  ) async throws -> QueuedCommand {
    let (call, id) = try (Call(command), Self.checked(id))
    guard !Command.codec.schema.hasSecretFields else {
      throw Refusal.invalid(
        "not_queueable", "\(call.name) holds a secret, which must not wait on a disk. Send it.")
    }
    guard Timestamp.supported.contains(time) else {
      throw Refusal.invalid("bad_value", "A command's time must lie between the years 1 and 9999.")
    }
    // A show has a zone of its own.
    let zone = Command.codec.schema["zone"] == nil ? zone ?? options.zone() : nil
    return try await Self.refusing { try await userSession().enqueue(call, id: id, time: time, zone: zone) }
  }

  /// Tries the queue at once, and returns when it is empty. Offline, that is once the network is back.
  ///
  /// - Returns: The refused commands that have not been discarded.
  /// - Throws: A `Refusal` if the user has to log in first, or a `CancellationError`.
  @discardableResult
  public func sync() async throws -> [QueuedCommand] {
    let user = try await Self.refusing { try logins.current().session?.holder.user }
    await retryNow()
    for await status in statusUpdates {
      guard status.user == user else { throw Refusal.notLoggedIn }
      if status.queued.isEmpty { return status.refused }
      guard status.isLoggedIn else { throw Refusal.notLoggedIn }
    }
    try Task.checkCancellation()
    throw Refusal.closed
  }

  /// Discards a refused or queued command. The first command in the queue may have been committed already.
  public func discard(_ command: QueuedCommand) async throws {
    try await Self.refusing { try await userSession().discard(command) }
  }

  /// Retries at once, unless the server has asked for a delay. Call it when the network is back.
  public func retryNow() async { await logins.retryNow() }

  private func userSession() throws -> Session {
    guard let session = try logins.current().session, session.holder.user != nil else {
      throw Refusal.notLoggedIn
    }
    return session
  }
}

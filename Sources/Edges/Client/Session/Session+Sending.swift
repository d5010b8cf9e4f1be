/// Sends the queue. A command is sent only after the previous command's outcome is on disk, so lost requests
/// cannot change the order.
extension Session {
  struct SendState {
    let backoff: Backoff
    /// The command that is in flight. Until the server accepts or refuses it, an answer may or may not reflect it.
    var inDoubt: QueuedCommand?
    var obstacle: Refusal?
    var task: Task<Void, Never>?
  }

  func enqueue(_ call: Call, id: String, time: Timestamp, zone: Zone?) throws -> QueuedCommand {
    try checkIsOpen()
    let command = try queue.append(call, id: id, time: time, zone: zone)
    publishStatus()
    publishAnswers()
    startSending()
    return command
  }

  func discard(_ command: QueuedCommand) throws {
    try checkIsOpen()
    try queue.remove(command)
    if sending.inDoubt?.file == command.file {
      endDoubt()
      sending.backoff.reset()
    }
    publishStatus()
    publishAnswers()
  }

  func startSending() {
    guard sending.task == nil, token != nil, !queue.waiting.isEmpty else { return }
    sending.task = Task { await sendAll() }
  }

  private func sendAll() async {
    defer { sending.task = nil }
    while let token, let command = queue.waiting.first {
      var demanded = Duration.zero
      do {
        sending.inDoubt = command
        let response = try await server.send(command, by: holder, token: token)
        demanded = response.retryAfter
        try settle(command, by: response, to: token)
      } catch is CancellationError {
        return
      } catch {
        sending.obstacle = Refusal(onDevice: error)
        publishStatus()
        publishAnswers()
        await sending.backoff.wait(atLeast: demanded)
      }
    }
  }

  /// Throws if the command has to be tried again later.
  private func settle(_ command: QueuedCommand, by response: Response, to token: String) throws {
    let outcome = Result { () throws(Refusal) in try response.line().position }
    if case .failure(let refusal) = outcome {
      guard refusal.code != .unauthenticated else { return heed(refusal, of: token) }
      guard !refusal.isTemporary else { throw refusal }
    }
    try queue.settle(command, as: outcome)
    if case .success(let position) = outcome { noteWrite(at: position) }
    if self.token == nil, !isClosed { queue.forgetCommitted(keeping: 0) }
    sending.backoff.reset()
    endDoubt()
    publishAnswers()
    publishStatus()
  }

  private func endDoubt() {
    (sending.inDoubt, sending.obstacle) = (nil, nil)
    settleAnswers()
  }
}

extension Server {
  fileprivate func send(_ command: QueuedCommand, by holder: SessionOwner, token: String) async throws
    -> Response
  {
    try await send(
      command.call.setting("zone", to: command.zone.map { .string($0.description) }), id: command.id,
      token: token,
      headers: ["Queued-At": command.time.padded, "Queued-By": holder.user?.rawValue ?? ""])
  }
}

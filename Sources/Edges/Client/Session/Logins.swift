import Synchronization

/// The current login, and a session for each user or screen that has logged in since the book was opened.
final class Logins: Sendable {
  private struct State {
    var sessions: [SessionOwner: Session] = [:]
    /// Reports offline logouts to the server.
    var closer: Task<Void, Never>?
    var isClosed = false
  }

  let credentials: SavedCredentials
  let status = StatusBroadcast()

  private let folder: Folder
  private let server: Server
  private let options: RemoteBook.Options
  private let backoff: Backoff
  private let state = Mutex(State())

  init(in folder: Folder, server: Server, options: RemoteBook.Options) throws {
    try folder.create()
    (self.folder, self.server, self.options) = (folder, server, options)
    credentials = try SavedCredentials(options.credentials ?? CredentialFile(folder: folder))
    backoff = Backoff(options.retryDelays)
  }

  func start() async throws { try await change { _ in } }

  /// The current session and token. The session is nil if there is no user, and the token if there is no
  /// login.
  func current() throws -> (session: Session?, token: String?) {
    guard !state.withLock({ $0.isClosed }) else { throw Refusal.closed }
    let login = credentials.current
    return (try login.holder.map(session), login.token)
  }

  /// Saves changed credentials, and returns once every session has adjusted to them.
  func change(_ change: (inout Credentials) -> Void) async throws {
    _ = try current()
    try credentials.update(change)
    status.publish { credentials.current.holder == nil ? SyncStatus() : nil }
    _ = try current()
    for session in state.withLock({ Array($0.sessions.values) }) { await session.adjustToLogin() }
    guard !credentials.current.unclosed.isEmpty else { return }
    state.withLock { state in
      state.closer?.cancel()
      state.closer = state.isClosed ? nil : Task { await closeLeftLogins() }
    }
  }

  func retryNow() async {
    backoff.reset()
    await (try? current())?.session?.retryNow()
  }

  func close() async {
    let (sessions, closer) = state.withLock { state in
      state.isClosed = true
      return (Array(state.sessions.values), state.closer)
    }
    closer?.cancel()
    for session in sessions { await session.close() }
    await closer?.value
    status.finish()
  }

  /// Tries once to close each login whose logout the server has not heard of.
  func tryClosingLeftLogins() async {
    for token in credentials.current.unclosed {
      guard let response = try? await server.send(Call("login.close", [:]), id: nil, token: token) else {
        return
      }
      do { _ = try response.line() } catch { if error.isTemporary { return } }
      try? credentials.update { $0.unclosed.removeAll { $0 == token } }
    }
  }

  private func closeLeftLogins() async {
    while !Task.isCancelled, !credentials.current.unclosed.isEmpty {
      await backoff.wait(atLeast: .zero)
      if !Task.isCancelled { await tryClosingLeftLogins() }
    }
  }

  private func session(of holder: SessionOwner) throws -> Session {
    try state.withLock { state in
      let session =
        try state.sessions[holder]
        ?? Session(
          holder, in: folder[folder: holder.folderName], server: server, options: options,
          credentials: credentials, status: status)
      state.sessions[holder] = session
      return session
    }
  }
}

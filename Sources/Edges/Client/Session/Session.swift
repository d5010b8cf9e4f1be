import Foundation

/// One user's queue, cache and live queries. A session is active while its user is logged in, and uses only
/// their token.
///
/// The queue and the live queries share an actor, since each answer is compared with the commands sent before
/// it arrived.
actor Session {
  let holder: SessionOwner
  let server: Server
  let options: RemoteBook.Options
  var queue: CommandQueue
  var cache: AnswerCache
  var sending: SendState
  var following: StreamState
  /// The position of this device's last committed command. No answer may be older.
  private(set) var writtenPosition: Int

  private let folder: Folder
  private let credentials: SavedCredentials
  private let status: StatusBroadcast
  private let executor = FileWorkExecutor()
  private(set) var isClosed = false

  nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }

  init(
    _ holder: SessionOwner, in folder: Folder, server: Server, options: RemoteBook.Options,
    credentials: SavedCredentials, status: StatusBroadcast
  ) throws {
    let (queue, cache) = (
      try CommandQueue(in: folder[folder: "queue"]), AnswerCache(in: folder[folder: "cache"])
    )
    self.holder = holder
    self.folder = folder
    self.server = server
    self.options = options
    self.credentials = credentials
    self.status = status
    self.queue = queue
    self.cache = cache
    writtenPosition = max(cache.writtenPosition, queue.committed.compactMap(\.position).max() ?? 0)
    // The last run may have ended while the first command was in flight.
    sending = SendState(backoff: Backoff(options.retryDelays), inDoubt: queue.waiting.first)
    following = StreamState(backoff: Backoff(options.retryDelays))
  }

  var token: String? { isClosed ? nil : credentials.token(of: holder) }

  /// Starts or stops the session's work to match the current credentials.
  func adjustToLogin(endedBy refusal: Refusal = .notLoggedIn) {
    guard !isClosed else { return }
    if token == nil {
      endObservations(with: refusal)
      forgetWrites()
      cache.removeAll()
    }
    retryNow()
    reconnect()
    publishStatus()
  }

  func retryNow() {
    sending.backoff.reset()
    following.backoff.reset()
    startSending()
  }

  /// Logs the user out if the refusal means that this token is no longer valid.
  func heed(_ refusal: Refusal, of token: String) {
    guard refusal.code == .unauthenticated else { return }
    credentials.drop(token)
    adjustToLogin(endedBy: refusal)
  }

  func noteWrite(at position: Int) {
    guard position > writtenPosition, token != nil else { return }
    writtenPosition = position
    cache.writtenPosition = position
  }

  /// Call this when the log has not reached `writtenPosition`. A ready server has the whole log, so it must
  /// have been restored from a backup, and the missing writes will never arrive.
  func forgetWritesIfLost() async -> Bool {
    guard await server.isReady else { return false }
    forgetWrites()
    cache.writtenPosition = 0
    return true
  }

  /// Removes all that the device holds of the user.
  func erase() throws {
    try folder.removeAll()
    queue = try CommandQueue(in: folder[folder: "queue"])
    sending.inDoubt = nil
  }

  func close() async {
    isClosed = true
    endObservations(with: nil)
    sending.task?.cancel()
    await sending.task?.value
  }

  func checkIsOpen() throws { if isClosed { throw Refusal.closed } }

  func publishStatus() {
    let (queued, refused, obstacle) = (queue.waiting, queue.refused, sending.obstacle)
    status.publish { [credentials, holder] in
      let login = credentials.current
      guard login.holder == holder else { return nil }
      return SyncStatus(
        user: holder.user, isLoggedIn: login.token != nil, queued: queued, refused: refused,
        obstacle: queued.isEmpty ? nil : obstacle)
    }
  }

  private func forgetWrites() {
    writtenPosition = 0
    queue.forgetCommitted(keeping: 0)
  }
}

/// Runs file work off Swift's cooperative threads, since a flush blocks for milliseconds.
private final class FileWorkExecutor: SerialExecutor {
  private let queue = DispatchQueue(label: "tallybook.client")

  func enqueue(_ job: consuming ExecutorJob) {
    let job = UnownedJob(job)
    queue.async { job.runSynchronously(on: self.asUnownedSerialExecutor()) }
  }

  func asUnownedSerialExecutor() -> UnownedSerialExecutor { UnownedSerialExecutor(ordinary: self) }
}

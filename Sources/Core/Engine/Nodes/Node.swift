import Foundation
import Synchronization
import TallybookLog

/// A store's connection to a book that several machines share. The store's own log and keys are then a verified
/// replica, which is never ahead of the shared log.
///
/// The book's lock is taken before the store's lock, so that the store keeps following the shared log while a
/// writer waits.
package final class Node: Sendable {
  /// A writer that is more records behind than this releases the book's lock while it catches up.
  private static let longestCatchUp = 50_000

  /// A session that threads take turns with.
  ///
  /// Sendable because `turn` guards the session.
  private final class SerializedSession: @unchecked Sendable {
    let turn = NSLock()
    let session: any SharedLog

    init(_ session: any SharedLog) { self.session = session }
  }

  private struct State {
    /// Why the shared log was last unreachable, or could not be followed.
    var trouble: StoreError?
    var isWriting = false
    var isClosed = false
    /// The last end of the log that is known to be as durable as the database can make it.
    var vouched = SharedHead.empty
  }

  package let address: BookAddress
  let contact: LastContact
  package let driver: any SharedLog.Type
  private let folder: Folder
  private let events: EventLog
  private let locks: Locks
  private let writer: SerializedSession
  private let reader: SerializedSession
  private let state = Mutex(State())
  /// Set permanently once the shared log turns out to have a different history.
  private let stop = Mutex<StoreError?>(nil)

  /// Nil for an embedded store.
  init?(in folder: Folder, events: EventLog, locks: Locks, driver: (any SharedLog.Type)?) throws {
    guard let address = try BookAddress(in: folder) else { return nil }
    guard let driver else {
      throw StoreError(
        .incompatible,
        "\(folder.path) is a node of a book in PostgreSQL. Depend on the product TallybookPostgres, import it, "
          + "and open the store with Book.openNode(at:).")
    }
    do { try driver.check(address) } catch let refusal as Refusal {
      throw StoreError(.damaged, "\(folder.path(of: BookAddress.file)) will not do. \(refusal.message)")
    }
    self.address = address
    contact = try LastContact(in: folder)
    self.driver = driver
    self.folder = folder
    self.events = events
    self.locks = locks
    writer = SerializedSession(driver.init(address, storeID: events.storeID))
    reader = SerializedSession(driver.init(address, storeID: events.storeID))
  }

  package func newSession() -> any SharedLog { driver.init(address, storeID: events.storeID) }

  func lease(_ name: String) -> Lease { Lease(name, session: newSession()) }

  /// Throws once the shared log has turned out to have a different history.
  package func checkRunning() throws { if let fault = stop.withLock({ $0 }) { throw fault } }

  var isClosed: Bool { state.withLock { $0.isClosed } }
  var isWriting: Bool { state.withLock { $0.isWriting } }
  package var trouble: StoreError? { stop.withLock { $0 } ?? state.withLock { $0.trouble } }

  package var status: JSON {
    JSON(present: [
      "log": .string(address.url), "book": .string(address.book),
      "problem": trouble.map { .string($0.description) },
    ])
  }

  /// The end of the store's own log.
  var tip: SharedHead {
    get throws { SharedHead(try events.head) }
  }

  /// Runs `body` as the book's only writer, once the store's log has every commit. If the store was far
  /// behind, `catchingUp` runs first, without the book's lock.
  func writing(catchingUp: () throws -> Void, _ body: () throws -> Void) throws {
    try writer.turn.withLock {
      let session = writer.session
      defer {
        session.release()
        state.withLock { $0.isWriting = false }
      }
      try stoppingAtFault {
        let replicator = replicator(on: session)
        var (own, shared) = try (tip, session.lock())
        if try shared.length - tip.length > Self.longestCatchUp {
          session.release()
          try replicator.run(from: own, to: shared)
          try catchingUp()
          (own, shared) = try (tip, session.lock())
        }
        state.withLock { $0.isWriting = true }
        try replicator.run(from: own, to: shared)
        contact.note()
      }
      try body()
    }
  }

  /// Makes the log up to `head` as durable as the database can. Call this only while `writing` runs.
  ///
  /// A reply, such as a duplicate's, may depend on a commit that was never confirmed to have reached the standbys.
  func vouch(for head: LogHead) throws {
    guard state.withLock({ $0.vouched }) != SharedHead(head) else { return }
    try writer.session.vouch()
    state.withLock { $0.vouched = SharedHead(head) }
  }

  /// Commits a batch to the shared log. Call this only while `writing` runs; any thread may do so.
  func publish(_ batch: LogBatch, endingAt head: LogHead, keys: KeyFile.Changes) throws {
    let end = SharedHead(head)
    try writer.session.append(
      SharedCommit(start: batch.base.mark.length, end: end, records: batch.changeSet, keys: keys))
    state.withLock { $0.vouched = end }
    contact.note()
  }

  /// Brings the store's log up to the shared one. Returns whether there was anything new.
  @discardableResult
  package func follow(on session: (any SharedLog)? = nil, progress: ProgressReport? = nil) throws -> Bool {
    guard let session else {
      return try reader.turn.withLock { try follow(on: reader.session, progress: progress) }
    }
    return try stoppingAtFault {
      let (own, shared) = try (tip, session.tip())
      try replicator(on: session, progress: progress).run(from: own, to: shared)
      contact.note()
      return own != shared
    }
  }

  func cursors() throws -> [String: SubscriptionCursor] {
    let stored = try reader.turn.withLock { try reader.session.cursors() }
    try follow()
    do { return try stored.mapValues { try SubscriptionCursor(cbor: $0) } } catch let fault as Malformed {
      throw StoreError(.damaged, "A subscription's cursor in \(address) cannot be read, for \(fault).")
    }
  }

  /// Records the error that prevents following, or nil for none. Returns whether the kind of error has changed.
  func note(_ trouble: StoreError?) -> Bool {
    state.withLock { state in
      defer { state.trouble = trouble }
      return state.trouble?.kind != trouble?.kind
    }
  }

  /// Stops the follower and the clock, and disconnects. A later request reconnects.
  func close() {
    state.withLock { $0.isClosed = true }
    for line in [writer, reader] { line.turn.withLock { line.session.disconnect() } }
  }

  private func replicator(on session: any SharedLog, progress: ProgressReport? = nil) -> LogReplicator {
    LogReplicator(
      folder: folder, events: events, locks: locks, address: address, session: session, progress: progress)
  }

  private func stoppingAtFault<Result>(_ body: () throws -> Result) throws -> Result {
    try checkRunning()
    do { return try body() } catch let fault as StoreError where fault.kind == .damaged {
      stop.withLock { $0 = fault }
      throw fault
    }
  }
}

import Foundation
import Synchronization
import TallybookLog

/// A store's tie to a book that several machines share. The store's own log and keys are then a checked copy,
/// which is never ahead of the shared log.
///
/// The book's lock is taken before the store's, so that the store goes on following while a writer waits its turn.
package final class Node: Sendable {
  /// A writer that is further behind, in records, catches up before it keeps the others waiting.
  private static let longestCatchUp = 50_000

  /// A session that threads take turns with.
  ///
  /// Sendable because `turn` guards the session.
  private final class Line: @unchecked Sendable {
    let turn = NSLock()
    let session: any SharedLog

    init(_ session: any SharedLog) { self.session = session }
  }

  private struct State {
    /// Why the shared log was last out of reach, or could not be followed.
    var trouble: StoreError?
    var hasFollower = false
    var isWriting = false
    var isClosed = false
    /// The last end of the log that is known to be as durable as the database can make it.
    var vouched = SharedTip.empty
    var isVouchedFor = true
  }

  package let address: BookAddress
  private let driver: any SharedLog.Type
  private let storeID: String
  private let writer: Line
  private let reader: Line
  private let state = Mutex(State())
  /// Set for good once the shared log is found to have another history.
  private let stop = Mutex<StoreError?>(nil)

  /// Nil for an embedded store.
  init?(in folder: Folder, storeID: String, driver: (any SharedLog.Type)?) throws {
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
    self.driver = driver
    self.storeID = storeID
    writer = Line(driver.init(address, storeID: storeID))
    reader = Line(driver.init(address, storeID: storeID))
  }

  func newSession() -> any SharedLog { driver.init(address, storeID: storeID) }

  func duty(_ name: String) -> Duty { Duty(name, session: newSession()) }

  /// Throws once the node has found a history other than its own.
  package func checkRunning() throws { if let fault = stop.withLock({ $0 }) { throw fault } }

  var isClosed: Bool { state.withLock { $0.isClosed } }
  var isWriting: Bool { state.withLock { $0.isWriting } }
  package var trouble: StoreError? { stop.withLock { $0 } ?? state.withLock { $0.trouble } }

  var status: JSON {
    JSON(present: [
      "log": .string(address.url), "book": .string(address.book),
      "problem": trouble.map { .string($0.description) },
    ])
  }

  /// Runs `body` as the book's only writer, once the store's log has every commit.
  func writing<Result>(to store: Store, _ body: () throws -> Result) throws -> Result {
    try writer.turn.withLock {
      let session = writer.session
      defer {
        session.release()
        state.withLock { $0.isWriting = false }
      }
      try stoppingAtFault {
        let intake = Intake(store: store, address: address, session: session)
        var (own, tip) = try (store.tip, session.lock())
        if try tip.length - store.tip.length > Self.longestCatchUp {
          session.release()
          try intake.run(from: own, to: tip)
          try store.updateViews()
          (own, tip) = try (store.tip, session.lock())
        }
        state.withLock { ($0.isWriting, $0.isVouchedFor) = (true, $0.vouched == tip) }
        try intake.run(from: own, to: tip)
      }
      let result = try body()
      // An answer may rest on a commit whose writer never learnt that it reached the standbys, as a duplicate does.
      if !state.withLock({ $0.isVouchedFor }) {
        let tip = try store.tip
        try session.vouch()
        state.withLock { $0.vouched = tip }
      }
      return result
    }
  }

  /// Commits a batch to the shared log. Its caller works for `writing`, on any thread.
  func publish(_ batch: LogBatch, endingAt head: LogHead, keys: KeyFile.Changes) throws {
    let end = SharedTip(head)
    try writer.session.append(
      SharedCommit(start: SharedTip(batch.base).length, end: end, records: batch.parcel, keys: keys))
    state.withLock { ($0.vouched, $0.isVouchedFor) = (end, true) }
  }

  /// Brings the store's log up to the shared one. Returns whether there was anything new.
  @discardableResult
  func follow(into store: Store, on session: (any SharedLog)? = nil, progress: ProgressReport? = nil) throws
    -> Bool
  {
    guard let session else {
      return try reader.turn.withLock { try follow(into: store, on: reader.session, progress: progress) }
    }
    return try stoppingAtFault {
      let (own, tip) = try (store.tip, session.tip())
      try Intake(store: store, address: address, session: session, progress: progress).run(from: own, to: tip)
      return own != tip
    }
  }

  func cursors(for store: Store) throws -> [String: SubscriptionCursor] {
    let stored = try reader.turn.withLock { try reader.session.cursors() }
    try follow(into: store)
    do { return try stored.mapValues { try SubscriptionCursor(cbor: $0) } } catch let fault as Malformed {
      throw StoreError(.damaged, "A subscription's cursor in \(address) cannot be read, for \(fault).")
    }
  }

  /// Keeps what stands in the way of following, or that nothing does. Returns whether that is news.
  func note(_ trouble: StoreError?) -> Bool {
    state.withLock { state in
      defer { state.trouble = trouble }
      return state.trouble?.kind != trouble?.kind
    }
  }

  /// True for the first to ask.
  func appointFollower() -> Bool { state.withLock { !exchange(&$0.hasFollower, with: true) } }

  /// Ends the following and the clock. What else is asked of the node later connects again.
  func close() {
    state.withLock { $0.isClosed = true }
    for line in [writer, reader] { line.turn.withLock { line.session.disconnect() } }
  }

  private func stoppingAtFault<Result>(_ body: () throws -> Result) throws -> Result {
    try checkRunning()
    do { return try body() } catch let fault as StoreError where fault.kind == .damaged {
      stop.withLock { $0 = fault }
      throw fault
    }
  }
}

extension Store {
  /// The end of the store's own log.
  var tip: SharedTip {
    get throws { try log.read { try SharedTip($0.head) } }
  }
}

import TallybookLog

/// One session with the database that holds a book's lock, keys and authoritative log for several machines.
///
/// The session connects on first use, and reconnects after a failure. A failure releases any lock or lease
/// that the session held. Its methods block, throw a `StoreError`, and must be called from one thread at a
/// time.
package protocol SharedLog: AnyObject, SendableMetatype {
  /// Throws a `Refusal` if the address is invalid.
  static func check(_ address: BookAddress) throws

  /// If `storeID` is given, the session refuses a book with a different store id.
  init(_ address: BookAddress, storeID: String?)

  /// The data that the book was created with; nil if there is no such book.
  func metadata() throws -> BookMetadata?
  /// Atomically creates the book with the commits that `fill` appends. Returns false if the book already
  /// exists.
  func create(
    _ metadata: BookMetadata, cursors: [String: [UInt8]],
    fill: (_ append: (SharedCommit) throws -> Void) throws -> Void
  ) throws -> Bool

  func tip() throws -> SharedHead
  /// The next few commits that end beyond `length`, in order.
  func commits(past length: Int) throws -> [SharedCommit]
  /// Waits until a commit is announced, for `limit` at most. Returns the greatest log length that was
  /// announced.
  func waitForCommit(atMost limit: Duration) throws -> Int?

  /// Waits to become the book's only writer. A session that stops responding loses the lock.
  func lock() throws -> SharedHead
  /// Returns once the commit is durable. Requires the lock.
  func append(_ commit: SharedCommit) throws
  /// Returns once every earlier commit is as durable as `append` would make it. Requires the lock.
  func vouch() throws

  /// Takes a lease, unless another session has it.
  func claim(_ lease: String) throws -> Bool
  /// Renews the lease, and returns how long it now lasts.
  func renew() throws -> Duration
  /// Gives up the lock or the lease.
  func release()

  func cursors() throws -> [String: [UInt8]]
  /// Sets a cursor, or removes it if `cursor` is nil. Requires a lease.
  func save(cursor: [UInt8]?, named name: String) throws

  /// The ids of the pictures whose bytes the database holds.
  func pictureIDs() throws -> [String]
  /// A picture's sealed bytes: empty if the picture was removed, nil if it was never stored.
  func picture(_ id: String) throws -> [UInt8]?
  /// Stores a picture's sealed bytes. Empty bytes remove the picture for good.
  func save(picture: [UInt8], as id: String) throws

  /// Returns once the database's table of keys has no old version of a key that has been destroyed.
  func purgeKeys() throws

  func disconnect()
}

/// What every node of a book starts from.
package struct BookMetadata {
  package let storeID: String
  package let format: Int
  /// The text of the store's `erasures` file.
  package let erasures: String

  package init(storeID: String, format: Int = Log.format, erasures: String = "") {
    self.storeID = storeID
    self.format = format
    self.erasures = erasures
  }
}

/// The end of a log, with the hashes that cover its whole history.
package struct SharedHead: Equatable, Sendable {
  package static let empty = SharedHead(LogHead())

  package let mark: LogMark
  package let receiptChain: Digest

  package init(_ mark: LogMark, receiptChain: Digest) {
    self.mark = mark
    self.receiptChain = receiptChain
  }

  package init(_ head: LogHead) { self.init(head.mark, receiptChain: head.receiptChain) }

  /// How many records there are, with and without events. Unlike the position, it grows with every commit.
  package var length: Int { mark.position + mark.receipts }
}

/// A group of commands as it travels between nodes.
package struct SharedCommit {
  /// The length of the log before this commit.
  package let start: Int
  package let end: SharedHead
  /// See `LogBatch.changeSet`.
  package let records: [UInt8]
  /// The keys that the commit creates or destroys. A key that was destroyed later is read back as a tombstone.
  package let keys: KeyFile.Changes

  package init(start: Int, end: SharedHead, records: [UInt8], keys: KeyFile.Changes) {
    self.start = start
    self.end = end
    self.records = records
    self.keys = keys
  }
}

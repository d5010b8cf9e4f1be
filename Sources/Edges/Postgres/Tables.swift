import Tallybook
import TallybookLog

/// The tables in which a database keeps any number of books.
extension Connection {
  private static let definitions: [Statement] = [
    """
    create table tallybook.books (
      id bigint generated always as identity primary key,
      name text not null unique,
      store text not null,
      format bigint not null,
      erasures text not null)
    """,
    // Each commit starts where the previous one ends, so the primary key keeps two commits from having the same parent.
    """
    create table tallybook.commits (
      book bigint not null references tallybook.books on delete cascade,
      start bigint not null check (start >= 0),
      position bigint not null check (position between 0 and 1e18),
      receipts bigint not null check (receipts between 0 and 1e18),
      root bytea not null,
      receipt_chain bytea not null,
      slots bigint[] not null,
      records bytea not null,
      primary key (book, start))
    """,
    // Much of a record is sealed, so compressing it would cost more than it saves.
    "alter table tallybook.commits alter records set storage external",
    """
    create table tallybook.keys (
      book bigint not null references tallybook.books on delete cascade,
      slot bigint not null,
      content bytea not null,
      primary key (book, slot))
    """,
    // ANALYZE would copy some of the keys into pg_statistic, out of an erasure's reach.
    "alter table tallybook.keys alter content set statistics 0",
    """
    create table tallybook.cursors (
      book bigint not null references tallybook.books on delete cascade,
      name text not null,
      content bytea not null,
      primary key (book, name))
    """,
    "create table if not exists tallybook.settings (name text primary key, value text not null)",
  ]

  var hasTables: Bool {
    get throws {
      try !run("select from pg_tables where schemaname = 'tallybook' and tablename = 'books'").isEmpty
    }
  }

  /// Nil if it is not set. A database that version 1.0 set up has no table for it.
  func setting(_ name: String) throws -> String? {
    let table = try run("select from pg_tables where schemaname = 'tallybook' and tablename = 'settings'")
    guard !table.isEmpty else { return nil }
    var row = try run("select value from tallybook.settings where name = \(name)").first
    return row?.text()
  }

  /// Creates the tables and their schema if they do not exist. An administrator may have created the schema.
  func createTables() throws {
    guard try !hasTables else { return }
    try run(["begin", "select pg_advisory_xact_lock(\(AdvisoryLock("tables", of: "").key))"])
    if try !hasTables {
      if try run("select from pg_namespace where nspname = 'tallybook'").isEmpty {
        try run("create schema tallybook")
      }
      try run(Self.definitions + Self.purgeDefinitions + Self.pictureDefinitions)
    }
    try run("commit")
  }
}

extension Statement {
  /// Gives no row, and changes nothing, unless the commit starts where the book ends.
  static func append(_ commit: SharedCommit, to book: Int) -> Statement {
    let (end, keys) = (commit.end, commit.keys.sorted { $0.key < $1.key })
    return """
      with added as (
        insert into tallybook.commits
        select \(book), \(commit.start), \(end.mark.position), \(end.mark.receipts), \(end.mark.root.bytes),
          \(end.receiptChain.bytes), \(each: keys.map(\.key)), \(commit.records)
        where \(commit.start) = coalesce(
          (select position + receipts from tallybook.commits where book = \(book) order by start desc limit 1), 0)
        returning book, slots
      ), changed as (
        insert into tallybook.keys
        select book, slot, content from added, unnest(slots, \(each: keys.map(\.value))) as key (slot, content)
        on conflict (book, slot) do update set content = excluded.content
      )
      select from added
      """
  }

  /// No row for an empty book.
  static func tip(of book: Int) -> Statement {
    """
    select position, receipts, root, receipt_chain from tallybook.commits
    where book = \(book) order by start desc limit 1
    """
  }

  /// Selects up to 8 MiB of commits, starting with the commit that holds the first record after `length`.
  ///
  /// Each key is looked up by itself. Given `slot = any (slots)`, PostgreSQL reads all the keys of a book that is
  /// newer than its statistics.
  static func commits(of book: Int, past length: Int) -> Statement {
    """
    select position, receipts, root, receipt_chain, start, records, cardinality(slots),
      (select string_agg(
          (select int8send(slot) || content from tallybook.keys where book = \(book) and slot = wanted), '')
        from unnest(slots) as wanted)
    from (
      select *, sum(octet_length(records)) over (order by start) - octet_length(records) as before
      from (
        select * from tallybook.commits
        where book = \(book) and position + receipts > \(length) and start >= (
          select start from tallybook.commits
          where book = \(book) and start <= \(length) order by start desc limit 1)
        order by start limit 4096
      ) as next
    ) as measured
    where before < 8 << 20 order by start
    """
  }
}

extension Rows.Row {
  mutating func tip() throws -> SharedHead {
    let (position, receipts) = (try count(), try count())
    return SharedHead(
      LogMark(position: position, root: try digest(), receipts: receipts), receiptChain: try digest())
  }

  mutating func commit() throws -> SharedCommit {
    let (end, start, records, slots) = try (tip(), count(), bytes(), count())
    var keys = KeyFile.Changes()
    try bytes().withUnsafeBytes { entries in
      var reader = ByteReader(entries)
      while !reader.isAtEnd {
        let slot = Int(truncatingIfNeeded: try reader.bigEndian())
        keys[slot] = Array(try reader.take(KeyFile.slotSize))
      }
    }
    guard keys.count == slots else { throw Malformed("a key is missing") }
    return SharedCommit(start: start, end: end, records: records, keys: keys)
  }

  private mutating func count() throws -> Int {
    guard case let count = integer(), (0..<1 << 61).contains(count) else {
      throw Malformed("a count is out of range")
    }
    return count
  }

  private mutating func digest() throws -> Digest {
    guard let digest = Digest(hex: String(hex: bytes())) else {
      throw Malformed("a hash is not 32 bytes long")
    }
    return digest
  }
}

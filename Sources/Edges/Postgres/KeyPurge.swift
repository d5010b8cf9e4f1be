import Foundation
import Tallybook

/// Rewriting the table of keys, since PostgreSQL leaves the old version of a row in the table's file.
extension Connection {
  /// Only a table's owner may rewrite it, so a function does that with the owner's rights. It uses CLUSTER, which does
  /// what VACUUM FULL does, and can run in a function. It returns false if something is in the way.
  static let purgeDefinitions: [Statement] = [
    // This count lets one rewrite serve all nodes.
    """
    create table if not exists tallybook.purges (
      book bigint primary key references tallybook.books on delete cascade,
      erasures bigint not null)
    """,
    // Commands queue up behind a request for the table's lock, so the lock timeout is short.
    """
    create or replace function tallybook.purge_keys(wanted bigint) returns boolean language plpgsql
    security definer set search_path = pg_catalog, pg_temp set lock_timeout = '100ms' as $$
    declare
      erased bigint;
      newest integer;
    begin
      lock table tallybook.purges in exclusive mode;
      -- A tombstone begins with X.
      select count(*), min(age(xmin)) filter (where age(xmin) > 0) into erased, newest
        from tallybook.keys where book = wanted and get_byte(content, 0) = ascii('X');
      if erased = coalesce((select erasures from tallybook.purges where book = wanted), 0) then
        return true;
      end if;
      -- A rewrite keeps the rows that an open transaction or a standby may still read.
      if exists (
          select from pg_stat_activity where age(backend_xid) >= newest
            or age(backend_xmin) >= newest and coalesce(datname = current_database(), true))
        or exists (select from pg_replication_slots where age(xmin) >= newest)
        or exists (select from pg_prepared_xacts where age(transaction) >= newest) then
        return false;
      end if;
      cluster tallybook.keys using keys_pkey;
      -- The rewrite has noted the oldest transaction whose rows it kept.
      if (select age(relfrozenxid) >= newest from pg_class where oid = 'tallybook.keys'::regclass) then
        return false;
      end if;
      insert into tallybook.purges values (wanted, erased)
        on conflict (book) do update set erasures = excluded.erasures;
      return true;
    exception when lock_not_available then
      return false;
    end $$
    """,
  ]

  /// Returns once the table's file holds no key that the book has destroyed.
  func purgeKeys(of book: Int) throws {
    try definePurgeIfMissing()
    // The server says nothing while it rewrites a large table.
    let usual = exchange(&patience, with: .seconds(600))
    defer { patience = usual }
    for pause in [0, 0.1, 0.3, 0.6] {
      Thread.sleep(forTimeInterval: pause)
      if try run("select tallybook.purge_keys(\(book))").integer == 1 { return }
    }
    throw DatabaseError(
      message:
        "its table of keys cannot be rewritten yet, since it is in use, or a transaction or a replication "
        + "slot from before the erasure is still open")
  }

  /// Defines the purge function, which databases created by version 1.0 lack.
  private func definePurgeIfMissing() throws {
    guard try run("select where to_regprocedure('tallybook.purge_keys(bigint)') is null").count == 1 else {
      return
    }
    let owner =
      "select from pg_class where oid = 'tallybook.keys'::regclass and pg_has_role(relowner, 'usage')"
      as Statement
    guard try !run(owner).isEmpty else {
      throw DatabaseError(
        message: "it lacks the function tallybook.purge_keys, which only the tables' owner can make. "
          + "Run 'tally purge' once on a node that connects as that role")
    }
    try run(
      ["begin", "select pg_advisory_xact_lock(\(AdvisoryLock("tables", of: "").key))"] + Self.purgeDefinitions
        + ["commit"])
  }
}

import TallybookLog

/// A lock that PostgreSQL holds for a session, across its commits, and releases when the session ends.
///
/// The server ends a session that stays idle for too long while it holds the lock.
struct AdvisoryLock {
  let key: Int

  init(_ purpose: String, of book: String) {
    key = Digest(of: Array("tallybook/\(book)/\(purpose)".utf8)).bytes.prefix(8).reduce(0) {
      $0 &<< 8 | Int($1)
    }
  }

  /// Waits for the lock, for as long as `lock_timeout` allows.
  func take(timeout: Duration) -> Statement {
    "select pg_advisory_lock(\(key)), set_config('idle_session_timeout', \(timeout.setting), false)"
  }

  /// Gives a row if the lock was free.
  func takeIfFree(timeout: Duration) -> Statement {
    """
    select set_config('idle_session_timeout', \(timeout.setting), false) where pg_try_advisory_lock(\(key))
    """
  }

  /// Terminates a lock holder that stalls in the middle of a statement, where the server's own timeout does
  /// not apply. A holder that is waiting for the disk or a standby is left alone.
  func evictSilentHolder(timeout: Duration) -> Statement {
    """
    select pg_terminate_backend(pid) from pg_locks join pg_stat_activity using (pid)
    where locktype = 'advisory' and granted and datname = current_database() and objsubid = 1
      and (classid::bigint << 32 | objid::bigint) = \(key)
      and wait_event_type = 'Client' and state_change < now() - \(timeout.setting)::interval
    """
  }

  static let releaseAll: Statement =
    "select pg_advisory_unlock_all(), set_config('idle_session_timeout', '0', false)"
}

extension Duration {
  /// As PostgreSQL's settings spell it.
  var setting: String { "\(Int(self / .milliseconds(1)))ms" }
}

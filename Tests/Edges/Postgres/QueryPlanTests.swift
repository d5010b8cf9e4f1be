import TallybookTestSupport
import Testing

@testable import TallybookEngine
@testable import TallybookPostgres

/// How many rows a statement reads must not depend on the database's statistics.
@Suite(.needsPostgres, .timeLimit(.minutes(15))) struct QueryPlanTests {
  @Test func aCommitOfABookThatTheStatisticsLackIsReadWithItsOwnKeysAlone() throws {
    let older = try Nodes()
    try register(100, in: older.store("a"))
    try older.sql("analyze tallybook.keys, tallybook.commits")
    let nodes = try Nodes()
    let store = try nodes.store("a")
    try register(50, in: store)

    let read = try readCommits(of: nodes, in: store, past: 48, countingRowsOf: "keys_pkey")
    #expect(read.commits == 2)
    #expect(read.rows == 2)
  }

  @Test func aNodeThatIsFarBehindReadsNoCommitsBeyondThoseThatItTakes() throws {
    let nodes = try Nodes()
    let store = try nodes.store("a")
    // Rows that are stored out of order make sorting them look cheaper than following the index.
    try nodes.sql(
      """
      insert into tallybook.commits select :book, n, n + 1, 0, '', '', '{}', repeat('x', 200)::bytea
      from generate_series(0, 19999) as n order by md5(n::text);
      analyze tallybook.commits
      """)

    let read = try readCommits(of: nodes, in: store, past: 0, countingRowsOf: "commits_pkey")
    #expect(read.commits == 4096)
    #expect(read.rows < 4200)
  }

  private func register(_ count: Int, in store: Store) throws {
    for number in 1...count { try store.register("user\(number)") }
  }

  private func readCommits(of nodes: Nodes, in store: Store, past length: Int, countingRowsOf index: String)
    throws -> (commits: Int, rows: Int)
  {
    let session = try Session(nodes.address, storeID: store.events.storeID)
    let count: Statement = "select pg_stat_get_xact_tuples_returned(to_regclass(\("tallybook." + index)))"
    let results = try session.connection.run([
      "begin", count, .commits(of: session.book, past: length), count, "commit",
    ])
    return try (results[2].count, #require(results[3].integer) - #require(results[1].integer))
  }
}

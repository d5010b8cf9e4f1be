import Foundation
import TallybookStorage
import Testing

/// Memtables that are large enough to be written in nested transactions.
@Suite(.timeLimit(.minutes(15))) struct LargeCommitTests {
  private struct Undo: Error {}

  private let tables: TestTables

  init() throws { tables = try TestTables(checked: true) }

  @Test func everyPartLandsInOneCommitOrNoneDoes() throws {
    let before = Dictionary(uniqueKeysWithValues: (0..<40_000).map { ($0, "old \($0)") })
    let first = try memtable(before.lazy.map { ($0, $1) })
    try tables.environment.write { try $0.apply(first) }
    let edits = stride(from: 0, to: 60_000, by: 3).map { ($0, $0 % 2 == 0 ? "new \($0)" : nil) }
    let (second, commit) = (try memtable(edits), tables.environment.lastCommit)

    #expect(throws: Undo.self) {
      try tables.environment.write {
        try $0.apply(second)
        throw Undo()
      }
    }
    #expect(try storedRows() == before)

    try tables.environment.write { try $0.apply(second) }
    #expect(try storedRows() == edits.reduce(into: before) { $0[$1.0] = $1.1 })
    #expect(tables.environment.lastCommit == commit + 1)
    try tables.environment.checkAllPages()
  }

  /// LMDB holds 131,071 changed pages, and each of these rows needs a page of its own.
  @Test func aCommitMayChangeMorePagesThanLMDBHolds() throws {
    let (count, text) = (200_000, String(repeating: "x", count: 2100))
    let changes = try memtable((0..<count).lazy.map { ($0, text) })
    try tables.environment.write { try $0.apply(changes) }

    var next = 0
    try tables.environment.read {
      try Table<Int, String>(tables.ids[0], in: $0).scan(.all) { key, value in
        if key == next, value == text { next += 1 }
        return true
      }
    }
    #expect(next == count)
    try tables.environment.checkAllPages()
  }

  @Test func aCommitReplacesAPageForEachRowThatLiesApart() throws {
    let environment = tables.environment
    func pages(replacedBy keys: some Sequence<Int>) throws -> Int {
      let changes = try memtable(keys.lazy.map { ($0, String(repeating: "x", count: 100)) })
      try environment.write { try $0.apply(changes) }
      return try environment.bytesReplaced(by: environment.lastCommit) / Int(getpagesize())
    }
    #expect(try pages(replacedBy: 0..<100_000) < 10)
    // Branch pages, and LMDB's own tables, are replaced too.
    #expect(try 200..<260 ~= pages(replacedBy: stride(from: 0, to: 100_000, by: 500)))
    #expect(try 1..<20 ~= pages(replacedBy: 0..<200))
  }

  private func memtable(_ rows: some Sequence<(Int, String?)>) throws -> MemTable {
    let changes = MemTable()
    let draft = try tables.environment.begin(changing: changes)
    defer { draft.end() }
    var table = Table<Int, String>(tables.ids[0], in: draft)
    for (key, value) in rows { try table.put(value, at: key) }
    return changes
  }

  private func storedRows() throws -> [Int: String] {
    try tables.environment.read {
      Dictionary(uniqueKeysWithValues: try Table<Int, String>(tables.ids[0], in: $0).rows(in: .all))
    }
  }
}

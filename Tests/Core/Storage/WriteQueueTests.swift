import TallybookCoding
import TallybookStorage
import Testing

/// A write may wait in the memtable's queue. None of these tests reads between its writes, which would empty the queue.
@Suite struct WriteQueueTests {
  private struct Undo: Error {}

  private let tables: TestTables
  private let changes = MemTable()
  private let writer: Transaction

  init() throws {
    tables = try TestTables(checked: true)
    writer = try tables.environment.begin(changing: changes)
  }

  private func put(_ value: String?, at key: Int) throws {
    var table = Table<Int, String>(tables.ids[0], in: writer)
    try table.put(value, at: key)
  }

  private func values(in transaction: Transaction) throws -> [String] {
    try Table<Int, String>(tables.ids[0], in: transaction).rows(in: .all).map(\.value)
  }

  @Test(arguments: [1, 3000, 5000])
  func theLastWriteOfARowCountsWhateverItsSize(size: Int) throws {
    let large = String(repeating: "x", count: size)
    for value in ["first", large, "second", large + "!"] { try put(value, at: 1) }
    for value in [large, large, "last"] { try put(value, at: 2) }
    #expect(try values(in: writer) == [large + "!", "last"])
  }

  @Test func aRollbackTakesBackOnlyItsOwnWrites() throws {
    try put("before", at: 1)
    try writer.savepoint {
      try put("outer", at: 2)
      try? writer.savepoint {
        try writer.savepoint { try put("innermost", at: 3) }
        try put(nil, at: 1)
        throw Undo()
      }
      try put("after", at: 4)
    }
    try? writer.savepoint {
      try put("refused", at: 2)
      throw Undo()
    }
    #expect(try values(in: writer) == ["before", "outer", "after"])
  }

  @Test func aLayerHoldsTheWritesBeforeItAndNoLaterOne() throws {
    try put("sealed", at: 1)
    let reader = try tables.environment.begin()
    reader.layers = [changes.seal()]
    try put("later", at: 2)
    #expect(try values(in: writer) == ["sealed", "later"])
    #expect(try values(in: reader) == ["sealed"])
  }

  @Test func aFlushWritesWhatIsStillQueued() throws {
    try put("queued", at: 1)
    try tables.environment.writeInParts(changes)
    #expect(try tables.environment.read(values) == ["queued"])
  }

  @Test func aRangeRemovesTheWritesBeforeItAndNoLaterOne() throws {
    for key in 1...5 { try put("old", at: key) }
    try writer.removeAll(in: tables.ids[0], .all, singly: 2)
    try put("new", at: 4)
    #expect(try values(in: writer) == ["new"])
  }
}

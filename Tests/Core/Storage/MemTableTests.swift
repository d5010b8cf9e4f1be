import Foundation
import TallybookCoding
import TallybookStorage
import Testing

@Suite struct MemTableTests {
  private struct Undo: Error {}

  private typealias Model = [[Int: String]]

  /// Else a rebuild or an audit would hold all of the views in memory.
  @Test func comparingTablesKeepsNoRowInMemory() throws {
    let tables = try TestTables(checked: true)
    let (stored, changes) = (MemTable(), MemTable())
    let writer = try tables.environment.begin(changing: stored)
    for id in tables.ids.prefix(2) {
      var table = Table<Int, String>(id, in: writer)
      for key in 0..<2000 { try table.put("same", at: key) }
    }
    writer.end()
    try tables.environment.writeInParts(stored)

    let (draft, expected) = (try tables.environment.begin(changing: changes), try tables.environment.begin())
    var table = Table<Int, String>(tables.ids[0], in: draft)
    try table.put("other", at: 7)
    let size = changes.size
    let found = try draft.differences(in: tables.ids[0], from: tables.ids[1], of: expected, limit: 5)
    #expect(found.map(\.difference) == [.changed])
    #expect(changes.size == size)
  }

  /// Else erasing a heavy user would take memory for each of their rows.
  @Test func removingARangeTakesNoMoreMemoryForMoreRows() throws {
    func size(afterRemoving count: Int) throws -> Int {
      let tables = try TestTables(checked: true)
      let (stored, changes) = (MemTable(), MemTable())
      var table = Table<Int, String>(tables.ids[0], in: try tables.environment.begin(changing: stored))
      for key in 0...count + 1 { try table.put("row", at: key) }
      try tables.environment.writeInParts(stored)

      table = Table(tables.ids[0], in: try tables.environment.begin(changing: changes))
      try table.removeAll(in: .keys(from: 1, through: count))
      #expect(try table.rows(in: .all).map(\.key) == [0, count + 1])
      try tables.environment.write { try $0.apply(changes) }
      let left = try tables.environment.read { try Table<Int, String>(tables.ids[0], in: $0).rows(in: .all) }
      #expect(left.map(\.key) == [0, count + 1])
      return changes.size
    }
    #expect(try size(afterRemoving: 20_000) == size(afterRemoving: 2000))
  }

  /// Else erasing a user would take memory for each of their posts, comments and reactions.
  @Test func whatOneSavepointChangesPastTheThresholdLiesInUnnamedFiles() throws {
    let tables = try TestTables(checked: true)
    let folder = tables.scratch.folder
    func mappedBytes() throws -> Int {
      var total = 0
      let maps = try #require(try FileHandle(forReadingAtPath: "/proc/self/maps")?.readToEnd())
      for line in Set(String(decoding: maps, as: UTF8.self).split(separator: "\n"))
      where line.contains(folder.path) && line.hasSuffix("(deleted)") {
        let bounds: [Int] = line.prefix { $0 != " " }.split(separator: "-").compactMap { Int($0, radix: 16) }
        total += bounds[1] - bounds[0]
      }
      return total
    }
    func fill(_ changes: MemTable) throws {
      let writer = try tables.environment.begin(changing: changes)
      var table = Table<Int, String>(tables.ids[0], in: writer)
      try writer.savepoint {
        for key in 0..<20_000 { try table.put(String(repeating: "x", count: 100), at: key * 7919 % 20_000) }
      }
      #expect(try table.rows(in: .all).map(\.key) == Array(0..<20_000))
    }

    var changes = MemTable(spill: Spill(into: folder, past: 100_000))
    try fill(changes)
    #expect(try changes.size > 2_000_000 && changes.size - mappedBytes() <= 100_000)
    #expect(folder.entries == ["tables"])
    // Where no file can be made, as on a full disk, the changes stay in memory.
    changes = MemTable(spill: Spill(into: folder["missing"], past: 100_000))
    try fill(changes)
    #expect(try mappedBytes() == 0)
  }

  /// Readers keep a layer while the writer goes on, takes changes back, and has its memtables written to LMDB.
  @Test(arguments: 1...40)
  func eachLayerReadsAsTheTablesStoodWhenItWasSealed(seed: Int) throws {
    let tables = try TestTables(checked: seed.isMultiple(of: 2))
    var random = SeededRandom(seed: UInt64(seed))
    var model = Model(repeating: [:], count: 3)
    let spill = seed.isMultiple(of: 3) ? Spill(into: tables.scratch.folder, past: 4000) : nil
    var (active, frozen) = (MemTable(spill: spill), [MemTable.Layer]())
    var readers: [(transaction: Transaction, model: Model)] = []
    let keys = random.pick([5, 60, 600])

    func check(_ transaction: Transaction, _ model: Model) throws {
      let (index, first) = (random.int(0...2), random.int(-keys...keys))
      let (last, descending) = (first + random.pick([0, 9, 2000]), random.chance(50))
      let table = Table<Int, String>(tables.ids[index], in: transaction)
      #expect(try table[first] == model[index][first])
      let wanted = model[index].filter { (first...last).contains($0.key) }.sorted {
        ($0.key < $1.key) != descending
      }
      let found = try table.rows(in: .keys(from: first, through: last), descending: descending)
      #expect(found.map { "\($0.key) \($0.value)" } == wanted.map { "\($0.key) \($0.value)" })
    }

    for _ in 0..<30 {
      let writer = try tables.environment.begin(changing: active)
      writer.layers = frozen
      for _ in 0..<8 {
        let index = random.int(0...2)
        var (table, draft) = (Table<Int, String>(tables.ids[index], in: writer), model)
        func change() throws {
          for _ in 0..<random.pick([1, 4, 80]) {
            let key = random.int(-keys...keys)
            draft[index][key] = random.chance(70) ? String(repeating: "x", count: random.int(0...30)) : nil
            try table.put(draft[index][key], at: key)
          }
          if random.chance(15) {
            let first = random.int(-keys...keys)
            let last = first + random.pick([3, 100, 2000])
            draft[index] = draft[index].filter { !(first...last).contains($0.key) }
            try writer.removeAll(
              in: tables.ids[index], KeyRange<Int>.keys(from: first, through: last).bytes, singly: 2)
          }
          if random.chance(40) { try check(writer, draft) }
        }
        do {
          if random.chance(30) {
            try change()
          } else {
            try writer.savepoint {
              try change()
              if random.chance(30) { throw Undo() }
            }
          }
          model = draft
        } catch is Undo {}
        if random.chance(40) { try check(writer, model) }
      }

      let reader = try tables.environment.begin()
      reader.layers = [active.seal()] + frozen
      readers = readers.suffix(4) + [(reader, model)]
      for (reader, model) in readers where random.chance(50) { try check(reader, model) }

      guard random.chance(30) else { continue }
      let full = active.seal()
      if random.chance(50) {
        try tables.environment.writeInParts(active)
      } else {
        try tables.environment.write { try $0.apply(active) }
      }
      (active, frozen) = (MemTable(after: active, spill: spill), random.pick([[full], [full.stored], []]))
    }
    try tables.environment.write { try $0.apply(active) }
    try tables.environment.read { transaction in
      for (id, model) in zip(tables.ids, model) {
        let stored = try Table<Int, String>(id, in: transaction).rows(in: .all)
        #expect(Dictionary(uniqueKeysWithValues: stored.map { ($0.key, $0.value) }) == model)
      }
    }
  }
}

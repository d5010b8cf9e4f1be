import Foundation
import TallybookCoding
import TallybookStorage
import Testing

/// Damage to LMDB's own structures, which no row's checksum covers, must be reported as damage.
@Suite struct DamagedPageTests {
  private let tables: TestTables

  init() throws {
    tables = try TestTables(checked: true)
    try put(1...200)
  }

  private func put(_ keys: ClosedRange<Int>) throws {
    try tables.environment.write { transaction in
      var table = Table<Int, String>(tables.ids[0], in: transaction)
      for key in keys { try table.put("value \(key)", at: key) }
    }
  }

  /// Flips a bit in each leaf of the list of tables, or else in each other leaf.
  ///
  /// - Parameter place: Gives the byte to change, from the offset of the leaf's first node.
  private func flip(bit: Int, inCatalog: Bool, at place: (_ node: Int) -> Int) throws {
    let file = try File(tables.environment.folder.path(of: Environment.dataFile), .update)
    let pageSize = Int(getpagesize())
    for start in stride(from: 2 * pageSize, to: try file.size, by: pageSize) {
      var page = try file.read(upTo: pageSize, at: start)
      let node = Int(page[16]) + Int(page[17]) << 8
      // The keys of the list of free pages have 8 bytes.
      guard page[10] == 2, (page[node + 4] == 2) == inCatalog, page[node + 6] != 8 else { continue }
      page[place(node)] ^= 1 << bit
      try file.write(page, at: start)
    }
  }

  private func expectDamage(_ body: () throws -> Void) {
    #expect(#expect(throws: StoreError.self, performing: body)?.kind == .damaged)
    #expect(tables.environment.isDamaged)
  }

  @Test(arguments: 0..<16)
  func aWriteRefusesALeafWhoseFreeSpaceIsWrong(bit: Int) throws {
    try flip(bit: bit % 8, inCatalog: false) { _ in 14 + bit / 8 }
    expectDamage { try put(100...400) }
  }

  @Test func aWriteRefusesAValueThatReachesPastTheFile() throws {
    try flip(bit: 6, inCatalog: false) { $0 + 3 }
    expectDamage { try put(1...1) }
  }

  @Test(arguments: [false, true])
  func aTableWhoseRootIsLostIsDamaged(writes: Bool) throws {
    // A node has 8 bytes of header and the name "a" before the table's record, whose root lies at 40.
    try flip(bit: 0, inCatalog: true) { $0 + 9 + 40 + 3 }
    expectDamage {
      if writes { return try put(1...1) }
      _ = try tables.environment.read { try Table<Int, String>(tables.ids[0], in: $0)[1] }
    }
  }
}

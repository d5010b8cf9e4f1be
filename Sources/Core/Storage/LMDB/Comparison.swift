import TallybookCoding

extension Transaction {
  package enum Difference: String {
    case missing = "the row is missing"
    case extra = "the row should not be there"
    case changed = "the row has another value"
    case damaged = "the row, or one just before it, fails its checksum"
  }

  /// From now on, damaged rows read as they are, and only `differences` tells of them.
  package func showDamagedRows() { raw.showsDamage = true }

  /// The first keys at which a table differs from the `expected` one of another transaction.
  package func differences(in table: TableID, from expected: TableID, of other: Transaction, limit: Int)
    throws -> [(key: [UInt8], difference: Difference)]
  {
    var found: [(key: [UInt8], difference: Difference)] = []
    raw.damagedBlock = nil
    do { try compareRows(in: table, with: expected, of: other, limit: limit, &found) } catch is Malformed
      where raw.damagedBlock != nil
    {}
    // Damage to a checksum, or to the lengths in a block, changes no row that can be named.
    return found.isEmpty ? raw.damagedBlock.map { [($0, .damaged)] } ?? [] : found
  }

  private func compareRows(
    in table: TableID, with expected: TableID, of other: Transaction, limit: Int,
    _ found: inout [(key: [UInt8], difference: Difference)]
  ) throws {
    var matched = 0
    // Looking each row up, rather than walking both tables, also finds one that a damaged branch hides.
    try other.scan(expected, in: .all) { key, wanted in
      let value = try uncachedValue(in: table, at: key)
      if value != nil { matched += 1 }
      if value.map({ compare($0, wanted) }) != 0 {
        found.append((Array(key), value == nil ? .missing : .changed))
      }
      return found.count < limit
    }
    var count = 0
    try scan(table, in: .all) { _, _ in
      count += 1
      return true
    }
    guard count != matched, found.count < limit else { return }
    try scan(table, in: .all) { key, _ in
      if try other.uncachedValue(in: expected, at: key) == nil { found.append((Array(key), .extra)) }
      return found.count < limit
    }
  }
}

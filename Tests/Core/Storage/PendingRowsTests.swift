import Tallybook
import Testing

@Suite struct PendingRowsTests {
  private struct Undo: Error {}

  /// Tables are first read at any moment: before a change, amid an attempt, or with a parcel on its way.
  @Test(arguments: 1...40)
  func draftsReadAsOneTableWhileParcelsTravel(seed: Int) throws {
    let tables = try TestTables()
    var random = SeededRandom(seed: UInt64(seed))
    var models = [[Int: String]](repeating: [:], count: 3)
    var rows = PendingRows(keepingReads: true)
    var travelling: (parcel: Parcel, isWritten: Bool)?
    let firstReads = (0..<3).map { _ in random.int(0...25) }
    let keys = random.pick([5, 60, 600])

    func check(_ table: Table<Int, String>, _ model: [Int: String]) throws {
      let first = random.int(-keys...keys)
      let (last, descending) = (first + random.pick([0, 9, 2000]), random.chance(50))
      if random.chance(50) { #expect(try table[first] == model[first]) }
      guard random.chance(50) else { return }
      let wanted = model.filter { (first...last).contains($0.key) }.sorted { ($0.key < $1.key) != descending }
      let found = try table.rows(in: .keys(from: first, through: last), descending: descending)
      #expect(found.map { "\($0.key) \($0.value)" } == wanted.map { "\($0.key) \($0.value)" })
    }
    func write() throws {
      guard let (parcel, isWritten) = travelling, !isWritten else { return }
      if random.chance(50) {
        try tables.environment.writeInParts(parcel)
      } else {
        try tables.environment.write { try $0.apply(parcel) }
      }
      travelling = (parcel, true)
    }

    for round in 0..<30 {
      try tables.environment.draft(over: rows) { transaction in
        for _ in 0..<8 {
          let index = random.int(0...2)
          var (table, draft) = (Table<Int, String>(tables.ids[index], in: transaction), models[index])
          do {
            try transaction.attempt {
              for _ in 0..<random.pick([1, 4, 80]) {
                let key = random.int(-keys...keys)
                draft[key] = random.chance(70) ? String(repeating: "x", count: random.int(0...30)) : nil
                try table.put(draft[key], at: key)
              }
              if round >= firstReads[index] { try check(table, draft) }
              if random.chance(30) { throw Undo() }
              models[index] = draft
            }
          } catch is Undo {}
          if round >= firstReads[index] { try check(table, models[index]) }
        }
      }
      if random.chance(30) { try write() }
      if random.chance(40) {
        try write()
        rows.noteLanding()
        travelling = random.chance(70) ? (rows.takeParcel(), false) : nil
        if travelling != nil, random.chance(30) { rows = PendingRows(after: rows) }
      }
    }
    try write()
    try tables.environment.write(over: rows) { _ in }
    try tables.environment.read { transaction in
      for (id, model) in zip(tables.ids, models) {
        let stored = try Table<Int, String>(id, in: transaction).rows(in: .all)
        #expect(Dictionary(uniqueKeysWithValues: stored.map { ($0.key, $0.value) }) == model)
      }
    }
  }
}

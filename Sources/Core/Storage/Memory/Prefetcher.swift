import TallybookCoding

/// Fetches a user's rows into the processor's cache all at once, before a command or a fold reads them one by one.
///
/// A lookup waits for memory three times: for the slot of the index, for the row and for its value. Waiting for
/// several rows at once takes no longer than waiting for one. A wrong guess costs a little time and changes no result.
struct Prefetcher: ~Copyable {
  /// The rows that one kind of work has read under a user's id: for each, its table and the rest of its key.
  private struct AccessPattern {
    let kind: ObjectIdentifier
    var rows: [(table: TableID, suffix: Range<Int>)] = []
    var suffixes: [UInt8] = []
    var uses = 0
  }

  private static let rowLimit = 16
  /// A pattern is learned again after this many uses, since the keys change with the day or the show.
  private static let usesPerPattern = 128

  /// Few kinds of work are frequent, so a linear search is faster than hashing.
  private var patterns: [AccessPattern] = []
  /// The index of the pattern that is being learned.
  private var learning: Int?
  private var user = ByteWriter()

  /// Prefetches the rows that work of this kind is likely to read for this user, or starts to learn which they are.
  mutating func begin(_ kind: ObjectIdentifier, for id: String, in index: RowIndex, seed: UInt64) {
    user.truncate()
    id.write(key: &user)
    guard let place = patterns.indices.first(where: { patterns[$0].kind == kind }) else {
      learning = patterns.count
      return patterns.append(AccessPattern(kind: kind))
    }
    guard patterns[place].uses < Self.usesPerPattern else {
      (learning, patterns[place]) = (place, AccessPattern(kind: kind))
      return
    }
    learning = nil
    patterns[place].uses += 1
    let (length, rows) = (user.count, patterns[place].rows)
    withUnsafeTemporaryAllocation(of: UInt.self, capacity: Self.rowLimit) { hashes in
      patterns[place].suffixes.withUnsafeBytes { suffixes in
        for (number, row) in rows.enumerated() {
          user.truncate(to: length)
          user.append(Bytes(rebasing: suffixes[row.suffix]))
          hashes[number] = RowName(row.table, user.bytes, seed: seed).hash
          index.prefetchSlot(for: hashes[number])
        }
      }
      for hash in hashes[..<rows.count] { index.likelyRow(for: hash)?.prefetch() }
      for hash in hashes[..<rows.count] { index.likelyRow(for: hash)?.prefetchValue() }
    }
  }

  /// Tells of a row that the work has read.
  @inline(__always)
  mutating func note(_ name: RowName) { if let learning { learn(name, at: learning) } }

  @inline(never)
  private mutating func learn(_ name: RowName, at place: Int) {
    guard name.key.starts(with: user.bytes), patterns[place].rows.count < Self.rowLimit else { return }
    var pattern = patterns[place]
    let suffix = name.key.dropFirst(user.count)
    let isKnown = pattern.rows.contains { row in
      row.table == name.table && pattern.suffixes[row.suffix].elementsEqual(suffix)
    }
    guard !isKnown else { return }
    pattern.rows.append((name.table, pattern.suffixes.count..<pattern.suffixes.count + suffix.count))
    pattern.suffixes += suffix
    patterns[place] = pattern
  }
}

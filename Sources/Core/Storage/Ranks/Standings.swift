import TallybookCoding

package struct Standing: Equatable {
  package let score: Int
  /// When the score last changed.
  package let since: Int
}

/// The three tables of a `RankedTable`, and the changes that keep them in step.
///
/// It works on the bytes of keys: generic code over compound keys took several times as long here.
@usableFromInline
struct Standings {
  /// The key of a member's row, which is the member's key and then the group's.
  @usableFromInline
  struct Key {
    let whole: Bytes
    let split: Int

    @usableFromInline
    init(whole: Bytes, split: Int) { (self.whole, self.split) = (whole, split) }

    var member: Bytes { Bytes(rebasing: whole[..<split]) }
    var group: Bytes { Bytes(rebasing: whole[split...]) }
  }

  let members: TableID
  let order: TableID
  let counts: ScoreCounts

  @usableFromInline var transaction: Transaction { counts.transaction }

  /// Valid until the next call.
  @inlinable
  func key(_ member: String, group: (inout ByteWriter) -> Void) -> Key {
    transaction.standingScratch.truncate()
    member.write(key: &transaction.standingScratch)
    let split = transaction.standingScratch.count
    group(&transaction.standingScratch)
    return Key(whole: transaction.standingScratch.bytes, split: split)
  }

  func standing(at key: Key) throws -> Standing? {
    guard let row = try transaction.value(in: members, at: key.whole) else { return nil }
    var reader = ByteReader(row)
    return try Standing(score: Int(cbor: &reader), since: Int(cbor: &reader))
  }

  @usableFromInline func add(_ change: Int, at key: Key, moment: Int) throws {
    let old = try standing(at: key)
    let score = try change.adding(old?.score ?? 0)
    try move(key, from: old, to: score == 0 ? nil : Standing(score: score, since: moment))
  }

  func remove(at key: Key) throws { try move(key, from: standing(at: key), to: nil) }

  private func move(_ key: Key, from old: Standing?, to new: Standing?) throws {
    if let old { try transaction.set(nil, in: order, at: place(key, old)) }
    transaction.valueScratch.truncate()
    if let new {
      try transaction.insert(transaction.valueScratch.bytes, in: order, at: place(key, new))
      new.score.write(cbor: &transaction.valueScratch)
      new.since.write(cbor: &transaction.valueScratch)
    }
    try transaction.set(new == nil ? nil : transaction.valueScratch.bytes, in: members, at: key.whole)
    try counts.move(from: old?.score, to: new?.score, in: key.group)
  }

  /// The group's key, and then a `RankedPlace`'s.
  private func place(_ key: Key, _ standing: Standing) -> Bytes {
    transaction.keyScratch.truncate()
    transaction.keyScratch.append(key.group)
    Descending(standing.score).write(key: &transaction.keyScratch)
    standing.since.write(key: &transaction.keyScratch)
    transaction.keyScratch.append(key.member)
    return transaction.keyScratch.bytes
  }
}

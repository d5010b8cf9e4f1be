import TallybookCoding

/// Work that is about to touch the tables: its kind, such as a type of command, and the user whom it is about.
package struct AccessHint {
  let kind: ObjectIdentifier
  let subject: String

  package init(_ kind: Any.Type, about subject: String) {
    (self.kind, self.subject) = (ObjectIdentifier(kind), subject)
  }
}

/// Guesses which rows some work will touch, and has the processor fetch them during the work before it.
///
/// Each row that comes from memory unannounced costs as much as a thousand instructions. But work of one kind
/// touches the same keys, except for its subject. A wrong guess costs a little time, and changes nothing.
struct Prefetcher: ~Copyable {
  /// A key with its subject cut out: where in the pattern's bytes the parts before and after it lie.
  private struct Step {
    let table: TableID
    let before: Range<Int>
    let after: Range<Int>
  }

  private struct Pattern {
    let kind: ObjectIdentifier
    var steps: [Step] = []
    var bytes: [UInt8] = []
    /// The hashes of the keys that the steps were made from.
    var seen: [UInt] = []
    var uses = 0
  }

  /// One piece of work in so many is recorded, so that a pattern follows the day, the show and the like.
  private static let recordingInterval = 128
  private static let stepLimit = 24

  private var patterns: [Pattern] = []
  /// The work that is being recorded: its pattern, and its subject as it stands in a key.
  private var recorded: (pattern: Int, subject: [UInt8])?
  /// The hashes whose slots are being fetched, and the rows whose headers are.
  private var hashes: [UInt] = []
  private var rows: [MemRow] = []
  private var subject = ByteWriter()
  private var key = ByteWriter()

  private(set) var isRecording = false

  /// Notes that some work begins, and so that the one before has ended.
  mutating func begin(_ hint: AccessHint?) {
    defer { isRecording = recorded != nil }
    recorded = nil
    guard let hint else { return }
    let pattern = pattern(of: hint.kind)
    if patterns[pattern].uses.isMultiple(of: Self.recordingInterval) {
      (recorded, patterns[pattern]) = ((pattern, hint.subject.keyBytes), Pattern(kind: hint.kind))
    }
    patterns[pattern].uses += 1
  }

  @inline(never)
  mutating func record(_ name: RowName) {
    guard let (pattern, subject) = recorded, patterns[pattern].steps.count < Self.stepLimit,
      !patterns[pattern].seen.contains(name.hash),
      let cut = name.key.indices.first(where: { name.key[$0...].starts(with: subject) })
    else { return }
    let start = patterns[pattern].bytes.count
    patterns[pattern].bytes += name.key
    patterns[pattern].seen.append(name.hash)
    patterns[pattern].steps.append(
      Step(
        table: name.table, before: start..<start + cut,
        after: start + cut + subject.count..<start + name.key.count))
  }

  /// Moves earlier guesses on from slots to rows and from rows to values, and fetches the slots for this hint.
  mutating func expect(_ hint: AccessHint?, in index: borrowing RowIndex, seed: UInt64) {
    for row in rows { row.prefetchValue() }
    rows.removeAll(keepingCapacity: true)
    for hash in hashes {
      guard let row = index.likelyRow(hashed: hash) else { continue }
      row.prefetch()
      rows.append(row)
    }
    hashes.removeAll(keepingCapacity: true)
    guard let hint else { return }
    subject.truncate()
    hint.subject.write(key: &subject)
    let pattern = pattern(of: hint.kind)
    let (steps, bytes) = (patterns[pattern].steps, patterns[pattern].bytes)
    bytes.withUnsafeBytes { bytes in
      for step in steps {
        key.truncate()
        key.append(Bytes(rebasing: bytes[step.before]))
        key.append(subject.bytes)
        key.append(Bytes(rebasing: bytes[step.after]))
        expect(RowName(step.table, key.bytes, seed: seed), in: index)
      }
    }
  }

  mutating func expect(_ name: RowName, in index: borrowing RowIndex) {
    index.prefetchSlot(hashed: name.hash)
    hashes.append(name.hash)
  }

  private mutating func pattern(of kind: ObjectIdentifier) -> Int {
    if let known = patterns.indices.first(where: { patterns[$0].kind == kind }) { return known }
    patterns.append(Pattern(kind: kind))
    return patterns.count - 1
  }
}

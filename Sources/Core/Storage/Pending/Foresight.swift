import Foundation
import TallybookValues

/// Work that is about to touch the tables: its kind, such as a type of command, and the user whom it is about.
package struct Errand {
  let kind: ObjectIdentifier
  let subject: String

  package init(_ kind: Any.Type, about subject: String) {
    (self.kind, self.subject) = (ObjectIdentifier(kind), subject)
  }
}

/// Guesses which rows an errand will touch, and has the processor fetch them while it works on the one before.
///
/// Each row that comes from memory unannounced costs as much as a thousand instructions. But errands of one kind
/// touch the same keys, but for their subject. A wrong guess costs a little time, and changes nothing.
struct Foresight: ~Copyable {
  /// A key with its subject cut out: where in the trail's bytes the parts before and after it lie.
  private struct Step {
    let table: TableID
    let before: Range<Int>
    let after: Range<Int>
  }

  private struct Trail {
    let kind: ObjectIdentifier
    var steps: [Step] = []
    var bytes: [UInt8] = []
    /// The hashes of the keys that the steps were made from.
    var seen: [UInt] = []
    var walks = 0
  }

  /// One errand in so many is watched, so that a trail follows the day, the show and the like.
  private static let watchInterval = 128
  private static let stepLimit = 24

  private var trails: [Trail] = []
  /// The errand that is being watched: its trail, and its subject as it stands in a key.
  private var watched: (trail: Int, subject: [UInt8])?
  /// The hashes whose slots of the index are being fetched.
  private var announced: [UInt] = []
  private var subject = ByteWriter()
  private var key = ByteWriter()

  private(set) var isWatching = false

  /// Notes that an errand begins, and so that the one before has ended.
  mutating func begin(_ errand: Errand?) {
    defer { isWatching = watched != nil }
    watched = nil
    guard let errand else { return }
    let trail = trail(of: errand.kind)
    if trails[trail].walks.isMultiple(of: Self.watchInterval) {
      (watched, trails[trail]) = ((trail, errand.subject.keyBytes), Trail(kind: errand.kind))
    }
    trails[trail].walks += 1
  }

  @inline(never)
  mutating func note(_ name: RowName) {
    guard let (trail, subject) = watched, trails[trail].steps.count < Self.stepLimit,
      !trails[trail].seen.contains(name.hash),
      let cut = name.key.indices.first(where: { name.key[$0...].starts(with: subject) })
    else { return }
    let start = trails[trail].bytes.count
    trails[trail].bytes += name.key
    trails[trail].seen.append(name.hash)
    trails[trail].steps.append(
      Step(
        table: name.table, before: start..<start + cut,
        after: start + cut + subject.count..<start + name.key.count))
  }

  /// Fetches the rows of the slots that were announced last, and then the slots for this errand.
  mutating func expect(_ errand: Errand?, in index: borrowing RowIndex) {
    for hash in announced { index.prefetchRow(hashed: hash) }
    announced.removeAll(keepingCapacity: true)
    guard let errand else { return }
    subject.truncate()
    errand.subject.write(key: &subject)
    let trail = trail(of: errand.kind)
    let (steps, bytes) = (trails[trail].steps, trails[trail].bytes)
    bytes.withUnsafeBytes { bytes in
      for step in steps {
        key.truncate()
        key.append(Bytes(rebasing: bytes[step.before]))
        key.append(subject.bytes)
        key.append(Bytes(rebasing: bytes[step.after]))
        expect(index.name(step.table, key.bytes), in: index)
      }
    }
  }

  mutating func expect(_ name: RowName, in index: borrowing RowIndex) {
    index.prefetchSlot(hashed: name.hash)
    announced.append(name.hash)
  }

  private mutating func trail(of kind: ObjectIdentifier) -> Int {
    if let known = trails.indices.first(where: { trails[$0].kind == kind }) { return known }
    trails.append(Trail(kind: kind))
    return trails.count - 1
  }
}

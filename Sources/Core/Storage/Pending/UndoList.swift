import TallybookValues

/// What rows were before the changes of the attempts that are under way.
struct UndoList: ~Copyable {
  private struct Note {
    let row: PendingRow
    let knowledge: PendingRow.Knowledge
    /// Where in `values` it lies, and its length, which is negative where there was no row.
    let start: Int
    let count: Int
  }

  private var notes: [Note] = []
  private var values = ByteWriter()
  private var attempts = 0

  /// Begins an attempt, and gives the mark to which it can be taken back.
  mutating func begin() -> Int {
    attempts += 1
    return notes.count
  }

  mutating func end() {
    attempts -= 1
    guard attempts == 0 else { return }
    notes.removeAll(keepingCapacity: true)
    values.truncate()
  }

  /// Notes a row that is about to change.
  @inline(__always)
  mutating func note(_ row: PendingRow) { if attempts > 0 { notes.append(noted(row)) } }

  /// Notes a row in the place of one whose change it takes over.
  mutating func note(_ row: PendingRow, at place: Int) { notes[place] = noted(row) }

  /// Where each row is noted, by its address.
  func places() -> [UInt: Int] {
    Dictionary(notes.enumerated().lazy.map { ($0.element.row.address, $0.offset) }, uniquingKeysWith: min)
  }

  mutating func takeBack(to mark: Int, in arena: inout Arena) {
    let bytes = values.bytes
    for note in notes[mark...].reversed() {
      note.row.become(
        note.knowledge, note.count < 0 ? nil : Bytes(rebasing: bytes[note.start..<note.start + note.count]),
        in: &arena)
    }
    notes.removeLast(notes.count - mark)
  }

  @inline(__always)
  private mutating func noted(_ row: PendingRow) -> Note {
    let (start, value) = (values.count, row.value)
    if let value { values.append(value) }
    return Note(row: row, knowledge: row.knowledge, start: start, count: value?.count ?? -1)
  }
}

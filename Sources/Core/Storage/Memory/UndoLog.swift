import TallybookCoding

/// What has changed within a memtable's open savepoints, as a stack.
struct UndoLog: ~Copyable {
  enum Change {
    /// A version was added to a row that had this link.
    case added(MemRow, link: UInt)
    /// A version that had this value was overwritten in place.
    case overwrote(MemRow.Version, Bytes?)
    case removedRange
  }

  /// A state of the log, to which it can go back.
  struct Mark: Equatable {
    fileprivate var entry: UnsafeMutablePointer<Entry>?
  }

  fileprivate struct Entry {
    let change: Change
    let earlier: Mark
  }

  private var arena: Arena
  private(set) var end = Mark()

  init(spill: Spill?) { arena = Arena(spill: spill) }

  @inline(__always)
  mutating func push(_ change: Change) {
    let entry = arena.allocate(Entry.self)
    entry.initialize(to: Entry(change: change, earlier: end))
    end.entry = entry
  }

  /// Notes the value of a version that is about to be overwritten.
  @inline(__always)
  mutating func pushValue(of version: MemRow.Version) {
    guard let value = version.value else { return push(.overwrote(version, nil)) }
    let copy = arena.allocate(value.count)
    value.copy(to: copy)
    push(.overwrote(version, Bytes(start: copy, count: value.count)))
  }

  /// Takes the latest change off the log; nil once it is back at `mark`.
  mutating func pop(after mark: Mark) -> Change? {
    guard end != mark, let entry = end.entry?.pointee else { return nil }
    end = entry.earlier
    return entry.change
  }

  @inline(__always)
  mutating func removeAll() {
    arena.reset()
    end = Mark()
  }
}

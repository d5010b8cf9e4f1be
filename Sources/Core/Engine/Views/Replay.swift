import Dispatch
import TallybookLog

/// Told how many of how many events are done.
package typealias ProgressReport = (_ done: Int, _ total: Int) -> Void

/// Folds the log into views, checking it against the tree on the way.
struct Replay {
  /// How many records' changes are written together at least. More at a time touch each page fewer times.
  private static let parcelLength = 1 << 17

  let store: Store
  let generation: Generation
  /// The projections to fold; nil for all.
  var projections: Set<Int>?
  var progress: ProgressReport?

  /// Folds from where the views stand up to `target`, which is the end of a command. Others may be using them.
  func run(through target: LogMark) throws {
    while try generation.read({ try $0.mark }) != target {
      try generation.write(over: PendingRows(keepingReads: true)) { views in
        try foldSlice(into: views, toward: target).destroyRetired()
      }
    }
  }

  /// The same for views that nobody else uses, and that are thrown away if it fails. That is much faster, since
  /// each slice is written while the next is folded.
  func fill(through target: LogMark) throws {
    let backlog = Backlog(generation, at: try generation.read { try $0.mark }, isPrivate: true)
    guard backlog.base != target else { return }
    let queue = DispatchQueue(label: "tallybook.replay")
    try extend(backlog, through: target, openingWith: KeyRing(store.keys)) {
      if !backlog.isSending { try backlog.landing.get() }
      if backlog.records >= Self.parcelLength && !backlog.isSending || backlog.isFull || backlog.end == target
      {
        try backlog.landing.get()
        try backlog.send(on: queue)
      }
    }
    try backlog.landing.get()
  }

  /// Folds from where a backlog ends into its rows. If that throws, neither it nor `opening` may be used again.
  func extend(
    _ backlog: Backlog, through target: LogMark, openingWith opening: KeyRing,
    afterEachPassage: () throws -> Void = {}
  ) throws {
    let (tail, keys) = (try LogTail(store, from: backlog.end, to: target, keys: opening), KeyRing(store.keys))
    while let passage = try tail.next() {
      try generation.draft(over: backlog.rows) { try fold(passage, into: $0, keys, toward: target) }
      backlog.end = passage.end
      try afterEachPassage()
    }
    try keys.destroyRetired()
  }

  /// Folds as much as a slice holds. Gives the keys, of which those of the users erased in it are retired.
  func foldSlice(into views: ViewState, toward target: LogMark) throws -> KeyRing {
    let tail = try LogTail(store, from: views.mark, to: target, keys: KeyRing(store.keys))
    let keys = KeyRing(store.keys)
    while views.transaction.pendingSize < Backlog.sizeLimit, let passage = try tail.next() {
      try fold(passage, into: views, keys, toward: target)
      try views.setMark(passage.end)
    }
    return keys
  }

  private func fold(
    _ passage: LogTail.Passage, into views: ViewState, _ keys: KeyRing, toward target: LogMark
  ) throws {
    views.folded = projections
    if projections?.contains(0) != false {
      for claim in passage.claims { try views.roster.claim(claim.id, from: claim.sender, at: claim.address) }
    }
    for (index, entry) in passage.entries.enumerated() {
      views.transaction.begin(
        entry.errand, expecting: index + 2 < passage.entries.count ? passage.entries[index + 2].errand : nil)
      if let user = entry.enrolled, projections?.contains(0) != false { try views.roster.enrol(user) }
      // A crash may have come between the erasure's commit and the end of its key.
      if let user = entry.erased, let slot = try views.roster.slot(of: user) {
        keys.retire(slot: slot, of: user.rawValue)
      }
      try entry.event.fold(entry.stamp, into: views)
    }
    if passage.end != target { progress?(passage.end.position, target.position) }
  }
}

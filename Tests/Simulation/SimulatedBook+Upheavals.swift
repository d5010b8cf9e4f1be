import Tallybook
import TallybookTestSupport

/// What an operator or a crash does to a store. Only a restore may change an answer.
package enum Upheaval: CaseIterable, Sendable {
  case restart, crash, lostViews, snapshot, rebuild, partialRebuild, purge, backup, restore
}

extension SimulatedBook {
  /// A point to which a restore can lead back.
  struct Bookmark {
    let position: Int
    let ledger: Int
    /// Takes the storyline back too.
    let rewind: () throws -> Void
  }

  func restart(closing: Bool = true, meanwhile: () throws -> Void = {}) throws {
    if closing { for store in stores { store.close() } }
    stores = []
    try meanwhile()
    try open()
  }

  /// Goes on in a new store from the backup. It learns of the erasures since from the old store, or is told of them.
  /// Returns how many erasures the restore had to repeat.
  func restore(_ backup: Folder, to bookmark: Bookmark, isItsEnd: Bool) throws -> Int {
    var repeatedErasures = 0
    let (old, forgets) = (folder, options.fault == .forgottenErasures)
    let isLost = random.chance(50) || forgets
    let losesHistory = isLost || bookmark.position < position
    try restart {
      if isLost { try old.remove() }
      folder = scratch.folder["store-\(tally.commands)-\(tally.upheavals[.restore, default: 0])"]
      let restored = try Store.restore(
        backup.path, at: folder.path, upTo: isItsEnd ? nil : .position(bookmark.position),
        erasures: isLost ? forgets ? [] : erased.map(\.user) : nil, features: Feature.standard)
      try old.remove()
      try ensure(restored.position, is: bookmark.position, "the restored position")
      try ensure(restored.hasLostHistory, is: losesHistory, "the loss of history")
      (position, repeatedErasures) = (restored.position + restored.erased, restored.erased)
    }
    if losesHistory {
      // The end of the tokens takes events of its own.
      try ensure(store.position >= position, "The restored log is too short")
      position = try store.position
      try ensure(query(OutboxQuery()).total, is: 0, "the mail that waits")
    }
    ledger.removeLast(ledger.count - bookmark.ledger)
    return repeatedErasures
  }

  /// Nobody who was erased can be seen, and their ids stay taken.
  func checkErasures() throws {
    try ensure(store.erasures().sorted(), is: erased.map(\.user).sorted(), "the erasures")
    for (user, _) in erased.suffix(4) {
      try ensure(refusal(ProfileQuery(user: user)), is: .notFound, "erased user \(user)")
      try send(RegisterUser(user: user, username: "revenant"), as: .operator, expecting: .refusal(.conflict))
    }
    try flush()
  }

  func checkNoFileNamesTheErased() throws {
    for (_, username) in erased.suffix(2) {
      try ensure(folder.files(holding: username), is: [], "the files that hold \(username)")
    }
  }

  func checkErasuresHaveReached(_ backup: Folder) throws {
    let copy = try Store(at: backup.path, features: Feature.standard)
    let live = try copy.keys.holders { !$0.isErased }.map { UserID($0.user) }
    try ensure(live.filter(erased.map(\.user).contains), is: [], "the erased users' keys in the backup")
    try copy.audit.verify()
  }

  /// The log is sound, and holds whole what was acknowledged; the views and snapshots are what it folds to.
  func audit() throws {
    try flush()
    try ensure(store.audit.verify().position, is: position, "the verified length")
    try ensure(store.audit.replay().map(\.description), is: [], "the differences from a replay")
  }
}

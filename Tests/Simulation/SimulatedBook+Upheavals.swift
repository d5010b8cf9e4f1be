import Tallybook
import TallybookTesting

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

  /// Goes on in a new store from the backup, which is told of every erasure since.
  func restore(_ backup: Folder, to bookmark: Bookmark, isItsEnd: Bool) throws {
    try restart {
      try folder.remove()
      folder = scratch.folder["store-\(tally.commands)-\(tally.upheavals[.restore, default: 0])"]
      let restored = try Store.restore(
        backup.path, at: folder.path, upTo: isItsEnd ? nil : .position(bookmark.position),
        erasures: options.fault == .forgottenErasures ? [] : erased.map(\.user), features: Feature.standard)
      try ensure(restored.position, is: bookmark.position, "the restored position")
      position = restored.position + restored.erased
    }
    ledger.removeLast(ledger.count - bookmark.ledger)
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

  /// The log is sound, and holds whole what was acknowledged; the views and snapshots are what it folds to.
  func audit() throws {
    try flush()
    try ensure(store.audit.verify().position, is: position, "the verified length")
    try ensure(store.audit.replay().map(\.description), is: [], "the differences from a replay")
  }
}

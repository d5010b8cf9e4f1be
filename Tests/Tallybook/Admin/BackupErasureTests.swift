import Foundation
import Tallybook
import TallybookLog
import TallybookTestSupport
import Testing

@testable import TallybookAdmin

@Suite(.timeLimit(.minutes(15))) struct BackupErasureTests {
  private let book: TestBook
  private let monday: Folder

  init() throws {
    book = try TestBook(users: "ada", "bob")
    monday = book.scratch.folder["monday"]
    try book.send(PublishPost(feed: .user("ada"), text: "Zzprivate"), as: .user("ada"))
    try book.store.backUp(to: monday.path)
  }

  private func erase(_ user: UserID, in store: Store) throws {
    _ = try store.perform(EraseUser(user: user), Envelope(.operator))
    try Purger(store).purge()
  }

  private func open(_ folder: Folder) throws -> Store {
    try Store(at: folder.path, features: Feature.standard)
  }

  private func keyHolders(in folder: Folder) throws -> [String] {
    try KeyFile(at: folder.path(of: "keys"), store: book.store.log.storeID).holders { !$0.isErased }.map(
      \.user)
  }

  private func states(of store: Store) throws -> [String] {
    try store.status()["backups"]?.elements?.compactMap { $0["state"]?.string } ?? []
  }

  @Test func aPurgeDestroysTheKeyAndLeavesTheBackupSound() throws {
    try erase("ada", in: book.store)
    #expect(try keyHolders(in: monday) == ["bob"] && states(of: book.store) == ["current"])
    let backup = try open(monday)
    #expect(try backup.audit.verify().position == 3 && backup.audit.replay().isEmpty)
    #expect(try backup.erasures() == ["ada"])
    #expect(try backup.perform(UsersQuery(), Envelope(.operator)).resultJSON()["total"] == 1)
  }

  @Test func aBackupThatIsAwayIsListedUntilItIsFoundOrForgotten() throws {
    let moved = book.scratch.folder["elsewhere"]["moved"]
    try moved.parent.create()
    try monday.move(to: moved)
    try erase("ada", in: book.store)
    #expect(try states(of: book.store) == ["out of reach"] && keyHolders(in: moved) == ["ada", "bob"])
    try book.store.backups.remember(moved.path)
    try book.store.backups.forget(monday.path)
    #expect(try states(of: book.store) == ["current"] && keyHolders(in: moved) == ["bob"])
    #expect(throws: Refusal.self) { try book.store.backups.forget(monday.path) }
    #expect(throws: Refusal.self) { try book.store.backups.remember(book.store.folder.path) }
  }

  @Test func aBackupThatIsGoneLeavesNoPurgePending() throws {
    try monday.remove()
    try erase("ada", in: book.store)
    #expect(try book.store.status()["purge"] == nil && states(of: book.store) == ["out of reach"])
  }

  @Test func aWriteThatFailsWhenTheBackupIsBackIsRetriedOnClosing() throws {
    let away = book.scratch.folder["away"]
    try away.create()
    try monday.move(to: away["monday"])
    try erase("ada", in: book.store)
    try away["monday"].move(to: monday)
    // A folder is in the way of the new list of erasures.
    try monday["erasures.new"].create()
    #expect(throws: StoreError.self) { try Purger(book.store).purge() }
    #expect(try keyHolders(in: monday) == ["ada", "bob"] && states(of: book.store) == ["pending"])
    try monday["erasures.new"].remove()
    Purger(book.store).close()
    #expect(try keyHolders(in: monday) == ["bob"] && states(of: book.store) == ["current"])
  }

  @Test func aFailedWriteToABackupThatIsBeingMadeKeepsThePurgePending() throws {
    var failures = 0
    try book.store.backUp(to: book.scratch["tuesday"]) { _, _ in
      guard failures == 0, let name = book.scratch.folder.entries.first(where: { $0.hasPrefix(".tuesday") })
      else { return }
      let obstacle = book.scratch.folder[name]["erasures.new"]
      try obstacle.create()
      do { try erase("ada", in: book.store) } catch { failures += 1 }
      try obstacle.remove()
    }
    #expect(try failures == 1 && book.store.status()["purge"]?["left"] == "backups")
  }

  @Test func aProcessThatHasOnlyReadDoesNotWaitForAHungBackup() throws {
    _ = try book.store.perform(EraseUser(user: "ada"), Envelope(.operator))
    // Opening a named pipe blocks until its other end is opened.
    let pipe = monday.path(of: "erasures")
    try #require(mkfifo(pipe, 0o600) == 0)
    Purger(book.store, steps: [.views, .backups], readerTimeout: .milliseconds(10)).close()
    #expect(try book.store.status()["purge"]?["left"] == "backups")
    let otherEnd = try File(pipe, .update)
    unlink(pipe)
    try withExtendedLifetime(otherEnd) { try Purger(book.store).purge() }
    #expect(try keyHolders(in: monday) == ["bob"])
  }

  @Test func aBackupOfTheFirstVersionIsReachedOnceItIsRemembered() throws {
    try monday[BackupLabel.file].remove()
    try erase("ada", in: book.store)
    #expect(try keyHolders(in: monday) == ["ada", "bob"])
    try book.store.backups.remember(monday.path)
    #expect(
      try keyHolders(in: monday) == ["bob"] && monday.isBackup && open(monday).audit.verify().position == 3)
  }

  @Test func whatHasTakenTheBackupsPlaceIsLeftAlone() throws {
    try monday.remove()
    let other = try TestBook(users: "ada")
    try other.store.backUp(to: monday.path)
    try erase("ada", in: book.store)
    #expect(try open(monday).erasures() == [] && states(of: book.store) == ["out of reach"])
    #expect(throws: Refusal.self) { try book.store.backups.remember(monday.path) }
  }

  @Test func anErasureReachesABackupThatIsBeingMade() throws {
    var inDraft: [String]?
    try book.store.backUp(to: book.scratch["tuesday"]) { _, _ in
      try? erase("ada", in: book.store)
      inDraft = book.scratch.folder.entries.first { $0.hasPrefix(".tuesday") }.flatMap {
        try? keyHolders(in: book.scratch.folder[$0])
      }
    }
    #expect(try inDraft == ["bob"] && open(book.scratch.folder["tuesday"]).audit.verify().position == 3)
    #expect(try states(of: book.store) == ["current", "current"])
  }

  @Test func aRestoredStoreTakesTheBackupsOverOnlyOnceTheFirstIsGone() throws {
    _ = try Store.restore(monday.path, at: book.scratch["trial"], erasures: [], features: Feature.standard)
    let trial = try open(book.scratch.folder["trial"])
    try erase("ada", in: trial)
    #expect(try keyHolders(in: monday) == ["ada", "bob"] && states(of: trial) == ["out of reach"])
    book.store.close()
    try book.store.folder.remove()
    try Purger(trial).purge()
    #expect(try keyHolders(in: monday) == ["bob"] && states(of: trial) == ["current"])
  }

  @Test func aDraftThatWasNeverListedIsRemovedFromBesideTheStore() throws {
    let draft = book.scratch.folder[".restored.draft-1-\(UUID().uuidString)"]
    try draft.create()
    try book.store.folder.copy("keys", to: draft)
    try erase("ada", in: book.store)
    #expect(!draft.exists)
  }

  @Test func anAbandonedDraftThatCannotBeRemovedKeepsThePurgePending() throws {
    let disk = book.scratch.folder["disk"]
    try disk.create()
    try book.store.backups.note(draft: disk[".tuesday.draft-1-\(UUID().uuidString)"], of: disk["tuesday"])
    // No purge removes a folder of this name, so it stands for a draft whose removal fails after the renaming.
    let stuck = disk[".discarded.draft-stuck"]
    try stuck.create()
    try book.store.folder.copy("keys", to: stuck)

    let failure = #expect(throws: StoreError.self) { try erase("ada", in: book.store) }
    #expect(failure?.description.contains("Cannot remove \(stuck.canonical.path)") == true)
    #expect(try book.store.status()["purge"]?["left"] == "backups" && keyHolders(in: monday) == ["bob"])

    try stuck.remove()
    try Purger(book.store).purge()
    #expect(try book.store.status()["purge"] == nil && states(of: book.store) == ["current"])
  }

  @Test func aRotatedBackupIsReachedToo() throws {
    let rotated = book.scratch.folder["monday.1"]
    try monday.move(to: rotated)
    try book.store.backUp(to: monday.path)
    try erase("ada", in: book.store)
    #expect(try keyHolders(in: monday) == ["bob"] && keyHolders(in: rotated) == ["bob"])
  }

  @Test func aBackupThatIsBackIsReachedByTheNextBackup() throws {
    try book.scratch.folder["away"].create()
    try monday.move(to: book.scratch.folder["away"]["monday"])
    try erase("ada", in: book.store)
    try book.scratch.folder["away"]["monday"].move(to: monday)
    try book.store.backUp(to: book.scratch["tuesday"])
    #expect(try keyHolders(in: monday) == ["bob"])
  }

  @Test func aTrialRestoreLeavesTheBackupsOfAMovedStoreAlone() throws {
    book.store.close()
    try book.store.folder.move(to: book.scratch.folder["live"])
    _ = try Store.restore(
      monday.path, at: book.scratch["trial"], erasures: [], origin: book.scratch["live"],
      features: Feature.standard)
    try erase("ada", in: open(book.scratch.folder["trial"]))
    #expect(try keyHolders(in: monday) == ["ada", "bob"])
  }

  @Test func aRestoreAsksAboutAUserWhomOnlyARestoredStoreHasErased() throws {
    _ = try Store.restore(monday.path, at: book.scratch["new"], erasures: [], features: Feature.standard)
    try erase("ada", in: open(book.scratch.folder["new"]))
    let refusal = #expect(throws: Refusal.self) {
      try Store.restore(
        monday.path, at: book.scratch["newer"], features: Feature.standard,
        sharing: TestDatabase.forEveryBook?.driver)
    }
    #expect(refusal?.message.contains("has erased 'ada'") == true)
  }

  @Test func aCopyOfAStoreIsRestoredWithTheOriginalsErasures() throws {
    let copy = book.scratch.folder["copy"]
    book.store.close()
    try FileManager.default.copyItem(atPath: book.store.folder.path, toPath: copy.path)
    let store = try book.reopened()
    try erase("ada", in: store)
    let restored = try Store.restore(
      copy.path, at: book.scratch["new"], features: Feature.standard,
      sharing: TestDatabase.forEveryBook?.driver)
    #expect(restored.erased == 1 && restored.hasLostHistory)
  }

  @Test func aBackupCanOnlyBeReadAndKeepsNothingInTheClear() async throws {
    let backup = try open(monday)
    let feed = try backup.perform(FeedQuery(.user("ada")), Envelope(.operator)).resultJSON()
    #expect(feed.description.contains("Zzprivate"))
    #expect(try PastBook(of: backup, at: .position(3)).position == 3)
    let changes: [() throws -> Void] = [
      { _ = try backup.perform(EraseUser(user: "ada"), Envelope(.operator)) },
      { try backup.maintenance.createSnapshot() }, { try backup.maintenance.rebuild() },
      { try backup.maintenance.purge() }, { try backup.backUp(to: book.scratch["second"]) },
    ]
    for change in changes {
      #expect(#expect(throws: Refusal.self, performing: change)?.reason == "read_only")
    }
    await #expect(throws: Refusal.self) { try await Book(backup).moveSubscription("s") }
    #expect(monday.files(holding: "Zzprivate") == [])
    backup.close()
    #expect(try monday.files(holding: "Zzprivate") == [] && backup.position == 3)
  }
}

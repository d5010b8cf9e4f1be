import Foundation
import Synchronization
import Tallybook
import TallybookTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct PurgeTests {
  private let book: TestBook
  private var store: Store { book.store }

  /// Ada's and Bob's words are in the views and in a snapshot.
  init() throws {
    book = try TestBook(users: "ada", "bob", "cyd")
    for user in ["ada", "bob"] as [UserID] {
      try book.send(PublishPost(feed: .user(user), text: "words of \(user)"), as: .user(user))
    }
    try store.maintenance.createSnapshot()
    try #require(traces(of: "ada").count == 2)
  }

  private func traces(of user: String) -> [String] {
    book.scratch.folder.files(holding: "words of \(user)").filter { !$0.contains("/views/current/") }
  }
  private func erase(_ user: UserID) throws { try book.send(EraseUser(user: user), as: .operator) }
  private func pending() throws -> JSON? { try store.status()["purge"] }

  private func waitUntilPurged() async throws {
    while try pending() != nil { try await Task.sleep(for: .milliseconds(20)) }
  }

  @Test func statusShowsAPurgeUntilTheNextProcessHasDoneIt() throws {
    #expect(try pending() == nil)
    try erase("ada")
    #expect(try pending() == ["pendingErasures": 1, "left": "all"])
    #expect(traces(of: "ada").count == 2)
    Purger(try book.reopened()).close()
    #expect(try pending() == nil)
    #expect(traces(of: "ada") == [])
    #expect(traces(of: "bob").count == 2)
  }

  @Test(.timeLimit(.minutes(15))) func anOpenBookPurgesWhatAnotherProcessErases() async throws {
    let resident = try await Book.open(
      at: store.folder.path, create: false, allFeatures: Feature.standard,
      sharing: TestDatabase.forEveryBook?.driver)
    try erase("ada")
    try await waitUntilPurged()
    #expect(traces(of: "ada") == [])
    try await resident.send(EraseUser(user: "bob"), as: .operator)
    await resident.close()
    #expect(traces(of: "bob") == [])
  }

  @Test func aCommandLineProcessPurgesBeforeItExits() throws {
    let run = try Shell().tally("do", "user.erase", "--user", "ada", "--store", store.folder.path)
    #expect(run.status == 0 && run.errors.isEmpty, "\(run)")
    #expect(traces(of: "ada") == [])
  }

  @Test func whatAnotherProcessHoldsInMemoryDoesNotComeBack() throws {
    let other = try book.reopened()
    _ = try other.perform(PublishPost(feed: .user("ada"), text: "words of ada, too"), Envelope(.user("ada")))
    try erase("ada")
    Purger(store).close()
    other.close()
    #expect(traces(of: "ada") == [])
    #expect(try store.audit.replay().isEmpty)
  }

  @Test func damagedViewsAreNotMadeUpForFromASnapshotOfTheErased() throws {
    try erase("ada")
    let file = try store.views.flush().folder.path(of: Environment.dataFile)
    let content = try #require(FileManager.default.contents(atPath: file))
    for range in content.ranges(of: Data("words of bob".utf8)) {
      try File(file, .update).write([0], at: range.lowerBound)
    }
    Purger(store).close()
    #expect(traces(of: "ada") == [])
    #expect(try store.audit.replay().isEmpty)
  }

  @Test func viewsThatAreLostAfterAnErasureDoNotHideIt() throws {
    let writer = Purger(store)
    try erase("ada")
    try store.folder["views"]["current"].remove()
    Purger(store).close()
    #expect(store.folder["views"].link("current") == nil, "A process that has only read leaves them.")
    writer.close()
    #expect(traces(of: "ada") == [])
  }

  @Test func anIdleProcessPurgesAlthoughItsViewsAreLost() async throws {
    let resident = Purger(store)
    try erase("ada")
    try store.folder["views"]["current"].remove()
    resident.start()
    // Asking for the status would fold the views again.
    while !store.folder.contains("purged") { try await Task.sleep(for: .milliseconds(20)) }
    #expect(traces(of: "ada") == [])
    resident.close()
  }

  @Test func aWriterSaysThatItLeavesAPurgeBehindARebuild() throws {
    let run = try store.locks.maintenance().holding {
      try Shell().tally("do", "user.erase", "--user", "ada", "--store", store.folder.path)
    }
    #expect(run.status == 0 && run.errors.contains("A purge is pending"), "\(run)")
  }

  @Test func onePurgeServesManyErasuresAndOnlyAFailedStepIsDoneAgain() throws {
    let calls = Mutex<[String]>([])
    let steps = ["first", "second"].map { name in
      PurgeStep(name) { _, request in
        let isFirstCall = calls.withLock {
          $0.append("\(name) \(request.erasures)")
          return $0.count == 1
        }
        if isFirstCall { throw StoreError(.unavailable, "It is away.") }
      }
    }
    try erase("ada")
    try erase("bob")
    Purger(store, steps: steps).close()
    #expect(try pending() == ["pendingErasures": 2, "left": "first"])
    for _ in 0..<2 { Purger(store, steps: steps).close() }
    #expect(calls.withLock { $0 } == ["first 2", "second 2", "first 2"])
    #expect(try pending() == nil)
  }

  @Test func anErasureDuringAPurgeStaysPending() throws {
    try erase("ada")
    let erasing = PurgeStep("erasing") { store, _ in
      _ = try store.perform(EraseUser(user: "bob"), Envelope(.operator))
    }
    Purger(store, steps: [.views, erasing]).close()
    #expect(try pending()?["pendingErasures"] == 1)
  }

  @Test func aReaderDoesNotWaitForARebuild() throws {
    try erase("ada")
    try store.locks.maintenance().holding { Purger(store).close() }
    #expect(try pending()?["left"] == "views")
  }

  @Test(arguments: ["", "{\"steps\":{\"views\":7,\"mail\":7}}"])
  func aRecordThatIsDamagedOrAheadOfTheLogIsNotTrusted(_ text: String) throws {
    try erase("ada")
    try store.folder.write(text, to: "purged")
    Purger(store).close()
    #expect(traces(of: "ada") == [])
  }

  @Test func aLargeStoreIsPurgedByAWriterAndThenRests() throws {
    func large() -> Purger { Purger(store, steps: [.views], smallSize: 0) }
    let writer = large()
    try erase("ada")
    large().close()
    #expect(try pending() != nil, "A process that has only read leaves it.")
    writer.close()
    #expect(traces(of: "ada") == [])

    let now = Timestamp.now.milliseconds
    func rest(from start: Int) throws {
      let record: JSON = ["steps": ["views": 1], "ended": JSON(start), "restsUntil": JSON(start + 3_600_000)]
      try store.folder.write(record.description, to: "purged")
    }
    let (early, late) = (large(), large())
    try erase("bob")
    try rest(from: now)
    early.close()
    #expect(try pending() != nil)
    // The clock was a year ahead when the last purge ended.
    try rest(from: now + 365 * 86_400_000)
    late.close()
    #expect(traces(of: "bob") == [])
  }

  @Test(.timeLimit(.minutes(15))) func aLargeStoreIsLeftToAProcessThatStays() async throws {
    let resident = Purger(try book.reopened(), steps: [.views], smallSize: 0)
    let passing = Purger(
      store, steps: [PurgeStep("views") { _, _ in Issue.record("It purges.") }], smallSize: 0)
    resident.start()
    try erase("ada")
    passing.close()
    try await waitUntilPurged()
    #expect(traces(of: "ada") == [])
    resident.close()
  }

  @Test func mailToTheErasedLeavesEveryFolder() throws {
    let folders = MailFolders(of: store)
    let (own, old) = (book.scratch.folder["own"], book.scratch.folder["old"])
    for user in ["dee", "eve"] {
      try book.send(
        RegisterUser(user: UserID(user), username: user, email: "\(user)@example.org"), as: .operator)
    }
    let queued = try store.events.recorded(after: 0).compactMap { $0.event as? MailQueued }
    try #require(queued.map(\.user) == ["dee", "eve"])
    try folders.register(own)
    for folder in [folders.standard, own, old] {
      for mail in queued { try folders.write(mail, to: folder) { $0.to } }
    }
    try own.write("dee@example.org", to: ".\(queued[0].mail)")
    try own.write("X-Tallybook-User: \(queued[0].user)\n", to: "from-a-history-that-a-restore-has-lost.eml")

    try erase("dee")
    Purger(try book.reopened()).close()
    try folders.write(queued[0], to: own) { $0.to }
    try folders.register(old)
    for folder in [folders.standard, own, old] { #expect(folder.entries == ["\(queued[1].mail).eml"]) }
  }

  @Test func aMailFolderThatIsOutOfReachKeepsThePurgePending() throws {
    let volume = book.scratch.folder["volume"]
    try MailFolders(of: store).register(volume["mail"])
    try erase("ada")
    #expect(throws: StoreError.self) { try Purger(store).purge() }
    #expect(try pending()?["left"] == "mail")
    try volume.create()
    Purger(store).close()
    #expect(try pending() == nil)
  }
}

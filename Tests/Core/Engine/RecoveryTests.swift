import Foundation
import Synchronization
import TallybookCore
import TallybookCoreTestSupport
import Testing

@Suite(.timeLimit(.minutes(15))) struct RecoveryTests {
  private let book: TestBook
  private var folder: Folder { book.store.folder }

  init() throws { book = try TestBook(users: "ada", "bob") }

  private func users(in store: Store) throws -> Int {
    try store.memberCount()
  }

  private func register(_ names: String..., in store: Store) throws {
    let requests = try names.map {
      try store.catalog.request(Join(user: UserID($0)), Envelope(.operator))
    }
    for reply in store.perform(requests) { _ = try reply.get() }
  }

  /// A copy of the store as it is now, with `parts` taken from `other`.
  private func copy(_ name: String, taking parts: [String] = [], from other: String = "") throws -> String {
    // A copy's views are used only if they were flushed.
    book.store.close()
    try FileManager.default.copyItem(atPath: folder.path, toPath: book.scratch[name])
    for part in parts {
      try book.scratch.folder[name][part].remove()
      try FileManager.default.copyItem(atPath: other + "/" + part, toPath: book.scratch[name + "/" + part])
    }
    return book.scratch[name]
  }

  private let driver = TestDatabase.forEveryBook?.driver

  private func open(_ path: String) throws -> Store {
    try Store(at: path, features: Feature.base, sharing: driver)
  }

  @Test func viewsThatAreBehindCatchUp() throws {
    let older = try copy("older")
    try register("cyd", in: book.store)
    #expect(try users(in: open(copy("mixed", taking: ["views"], from: older))) == 3)
  }

  @Test func viewsFromAnotherBootAreNotEvenOpened() throws {
    let path = try copy("rebooted")
    let views = Folder(path)["views/current"]
    try views.write("another boot", to: "unflushed")
    let before = Folder(path)["views"].link("current")
    #expect(try users(in: open(path)) == 2)
    #expect(Folder(path)["views"].link("current") != before)
  }

  @Test func closingMakesTheViewsGoodForTheNextBoot() throws {
    #expect(folder["views/current"].contains("unflushed"))
    book.store.close()
    #expect(!folder["views/current"].contains("unflushed"))
    try register("cyd", in: book.store)
    try book.store.views.flush()
    #expect(folder["views/current"].contains("unflushed"))
  }

  @Test func anotherStoresViewsAreReplacedAndItsKeysRefused() throws {
    let other = try TestBook(users: "zed")
    #expect(try users(in: open(copy("views", taking: ["views"], from: other.store.folder.path))) == 2)
    let error = #expect(throws: StoreError.self) {
      try open(copy("keys", taking: ["keys"], from: other.store.folder.path))
    }
    #expect(error?.kind == .damaged)
  }

  @Test(.embeddedOnly("A node fetches them again.")) func aLogThatHasLostCommandsStopsWrites() throws {
    let older = try copy("older")
    try register("cyd", in: book.store)
    try book.store.views.flush()
    let store = try open(copy("cut", taking: ["log"], from: older))
    #expect(
      #expect(throws: Refusal.self) { try register("dev", in: store) }?.message.contains("restore a backup")
        == true)
    #expect(throws: StoreError.self) { try store.audit.verify() }
    #expect(throws: StoreError.self) { try store.maintenance.rebuild() }
  }

  @Test func anErasureThatACrashCutShortIsFinishedOnOpening() throws {
    let older = try copy("older")
    try book.send(ForgetUser(user: "ada"), as: .operator)
    let path = try copy("crashed", taking: ["keys", "views"], from: older)
    let store = try open(path)
    try store.prepareViews()
    #expect(FileManager.default.contentsEqual(atPath: path + "/keys", andPath: folder.path(of: "keys")))
    #expect(try users(in: store) == 1)
  }

  @Test func whatOneWriterHasAcknowledgedIsSeenByAnother() throws {
    let other = try book.reopened()
    try register("cyd", in: book.store)
    try register("dev", in: book.store)
    #expect(try book.store.views.directory.linked()?.mark.position == 0)
    #expect(throws: Refusal.self) { try register("cyd", in: book.store) }
    #expect(try users(in: other) == 4)

    for round in 0..<4 { try register("user\(round)", in: book.store) }
    #expect(throws: Refusal.self) { try register("user3", in: other) }
    try register("eli", in: other)
    #expect(throws: Refusal.self) { try register("eli", in: book.store) }
    for round in 4..<8 { try register("user\(round)", in: book.store) }
    #expect(try users(in: book.store) == 13)
    #expect(try other.audit.replay().isEmpty)
  }

  @Test func othersWriteAndReadWhileARebuildRuns() throws {
    let posts = try (0..<5000).map {
      try book.store.catalog.request(WriteNote(text: "\($0)"), Envelope(.operator))
    }
    _ = book.store.perform(posts)
    let other = try book.reopened()
    var seen: [Int] = []
    // The report comes from inside the fold, so this would hang if the rebuild held the writer lock.
    try book.store.maintenance.rebuild { _, _ in
      guard seen.isEmpty else { return }
      try? register("cyd", in: other)
      seen += (try? [users(in: other)]) ?? []
    }
    #expect(seen == [3])
    try register("dev", in: other)
    #expect(try users(in: book.store) == 4)
    #expect(folder["views"].entries.count == 2)
  }

  @Test func aDamagedSnapshotIsPassedOverWithAWarning() throws {
    try book.store.maintenance.createSnapshot()
    try register("cyd", in: book.store)
    try book.store.maintenance.createSnapshot()
    try File(folder.path(of: "snapshots/000000000003/data.mdb"), .update).write([0xff, 0xfe], at: 9000)
    try folder["views"].remove()
    let warnings = Mutex<[String]>([])
    let store = try Store(
      at: folder.path, features: Feature.base, sharing: driver,
      warn: { text in warnings.withLock { $0.append(text) } })
    #expect(try users(in: store) == 3)
    #expect(
      warnings.withLock { $0.map { $0.hasSuffix("000000000003 is damaged, and is passed over.") } } == [true])
    #expect(try store.maintenance.pruneSnapshots() == 1)
    #expect(store.snapshots.all.map(\.position) == [2])
  }

  @Test func retentionKeepsTheNewestAndOneForEachDoubling() throws {
    for index in 3...34 {
      try register("user\(index)", in: book.store)
      if index % 2 == 0 { try book.store.maintenance.createSnapshot() }
    }
    #expect(book.store.snapshots.all.map(\.position) == [34, 32, 16, 8, 4])
  }

  @Test func snapshotsAreTakenAsTheLogGrows() throws {
    let store = try Store(at: folder.path, features: Feature.base, sharing: driver, snapshotInterval: 5)
    try register("cyd", "dev", in: store)
    store.close()
    #expect(store.snapshots.all.isEmpty)
    try register("eli", in: store)
    store.close()
    #expect(store.snapshots.all.map(\.position) == [5])
  }

  @Test func aSnapshotWaitsUntilTheLoadIsLow() throws {
    let store = try Store(at: folder.path, features: Feature.base, sharing: driver, snapshotInterval: 200)
    defer { store.close() }
    func snapshots(afterFlushing count: Int, named prefix: String) throws -> [Int] {
      let joins = try (1...count).map {
        try store.catalog.request(Join(user: UserID("\(prefix)\($0)")), Envelope(.operator))
      }
      for reply in store.perform([Request(together: joins, id: nil)]) { _ = try reply.get() }
      store.views.exclusively { store.views.flushIfDue(at: .now + .seconds(60)) }
      try store.views.flush()
      store.snapshots.finish()
      return store.snapshots.all.map(\.position)
    }
    #expect(try snapshots(afterFlushing: 250, named: "crowd").isEmpty)
    #expect(try snapshots(afterFlushing: 2, named: "late").count == 1)
  }
}

import Tallybook
import TallybookTestSupport
import Testing

@testable import TallybookAdmin

@Suite struct PictureTests {
  private let book: TestBook
  private let storage: PictureStorage
  private let ada = Caller.user("ada")
  private let bob = Caller.user("bob")
  private let tom = Caller.user("tom")
  private let mod = Caller.user("mod")

  /// Ada and Bob are friends, Tom is a stranger, and Mod is an organizer.
  init() throws {
    book = try TestBook(users: "ada", "bob", "tom", "mod")
    storage = try #require(PictureStorage(of: book.store))
    try book.send(SetUserRole(user: "mod", role: .organizer), as: .operator)
    try #require(book.failures(in: #"{"command":"friend.connect","user":"ada","other":"bob"}"#) == [])
  }

  private func upload(as user: UserID, bytes: Int = 100, quota: Int? = nil) throws -> PictureID {
    let id = try book.send(AddPicture(user: user, bytes: bytes, quota: quota), as: .operator).picture
    try write(id)
    return id
  }

  private func write(_ id: PictureID) throws {
    let picture = try book.store.read(as: Envelope(.operator)) { try $0.pictures.sealed(id.rawValue) }
    try storage.write(
      Dictionary(uniqueKeysWithValues: PictureSize.allCases.map { ($0, pixels(id, $0)) }),
      as: #require(picture))
  }

  private func pixels(_ id: PictureID, _ size: PictureSize = .full) -> [UInt8] {
    Array("pixels of \(id), \(size)".utf8)
  }

  private func read(_ id: PictureID, _ size: PictureSize = .full, in store: Store? = nil) throws -> [UInt8]? {
    let store = store ?? book.store
    let picture = try store.read(as: Envelope(.operator)) { try $0.pictures[id] }
    return try picture.flatMap { try PictureStorage(of: store)?.read($0.sealed, in: size) }
  }

  private func viewers(of id: PictureID) throws -> [Caller] {
    try [ada, bob, tom, mod, .display(of: "s", results: true)].filter { caller in
      try book.store.read(as: Envelope(caller)) { context in
        try caller.user.map(context.userExists) != false
          && context.pictures[id].map(PictureUses(context).isVisible) == true
      }
    }
  }

  private func file(of id: PictureID, in store: Folder) -> Folder {
    store["pictures"][String(id.rawValue.suffix(2))][id.rawValue]
  }

  /// A picture that a post of its owner shows.
  private func posted(by user: UserID) throws -> PictureID {
    let id = try upload(as: user)
    try book.send(PublishPost(feed: .user(user), text: "Look", image: id.rawValue), as: .user(user))
    return id
  }

  private func damage(_ id: PictureID, in store: Folder) throws {
    let file = try File(file(of: id, in: store).path, .update)
    let last = try file.size - 1
    try file.write(file.read(upTo: 1, at: last).map { $0 ^ 1 }, at: last)
  }

  /// The ids among these that the error of a check names.
  private func named(_ ids: [PictureID], by check: () throws -> Any) -> [PictureID] {
    let error = #expect(throws: StoreError.self) { try check() }
    #expect(error?.kind == .damaged)
    return ids.filter { error?.description.contains($0.rawValue) == true }
  }

  @Test func anAuditNamesEachDamagedOrMissingFileUntilItIsGivenUp() throws {
    let ids = try (1...6).map { _ in try posted(by: "ada") } + [upload(as: "ada")]
    let store = book.store
    try damage(ids[1], in: store.folder)
    try file(of: ids[2], in: store.folder).remove()
    try File(file(of: ids[3], in: store.folder).path, .update).resize(to: 0)
    try File(file(of: ids[4], in: store.folder).path, .update).resize(to: 30)
    try File(file(of: ids[5], in: store.folder).path, .update).resize(to: 5000)
    try damage(ids[6], in: store.folder)
    #expect(named(ids) { try store.verifyAndNote(progress: nil) } == Array(ids[1...]))
    #expect(try BookStatus(of: store).problems.contains(MaintenanceNotes.pictureFinding))

    for id in ids[1...] { try book.send(RemovePicture(picture: id), as: .operator) }
    _ = try store.verifyAndNote(progress: nil)
    #expect(store.notes.findings == [])
  }

  @Test func anAuditPassesOverErasedRemovedAndUnfinishedPicturesButNotTheCommunitys() throws {
    let (removed, banner) = try (upload(as: "ada"), upload(as: "mod"))
    let erased = try posted(by: "mod")
    let unfinished = try book.send(AddPicture(user: "bob", bytes: 100), as: .operator).picture
    try book.send(AddSponsor(name: "Acme", banner: banner.rawValue), as: mod)
    try book.send(RemovePicture(picture: removed), as: ada)
    try book.send(EraseUser(user: "mod"), as: .operator)
    try storage.sweep()
    book.now = book.now.adding(days: 1)
    _ = try book.store.verifyAndNote(progress: nil)

    try file(of: banner, in: book.store.folder).remove()
    let ids = [removed, banner, erased, unfinished]
    #expect(named(ids) { try book.store.verifyAndNote(progress: nil) } == [banner])
  }

  @Test func aBackupAndARestoreKeepTheRestAndNameALostPicture() throws {
    let ids = try (1...3).map { _ in try posted(by: "ada") }
    let path = book.scratch["backup"]
    try damage(ids[0], in: book.store.folder)
    #expect(named(ids) { try book.store.backUp(to: path) } == [ids[0]])

    try damage(ids[1], in: Folder(path))
    let backup = try Store(at: path, features: Feature.standard)
    #expect(named(ids) { try backup.verifyAndNote(progress: nil) } == [ids[0], ids[1]])
    let restored = try Store.restore(path, at: book.scratch["restored"], features: Feature.standard)
    #expect(Set(restored.lostPictures) == [ids[0].rawValue, ids[1].rawValue])
    let store = try Store(at: book.scratch["restored"], features: Feature.standard)
    #expect(try read(ids[2], in: store) == pixels(ids[2]))
    #expect(store.notes.findings == [MaintenanceNotes.pictureFinding])

    // Flipping the bit again mends the store's file, and an update then mends both of the backup's.
    try damage(ids[0], in: book.store.folder)
    try book.store.backUp(to: path)
    _ = try backup.verifyAndNote(progress: nil)
  }

  @Test func anUpdateOfABackupReadsOnlyTheNewPicturesAndReplacesDeletedOnes() throws {
    let (old, path) = (try posted(by: "ada"), book.scratch["backup"])
    try book.store.backUp(to: path)
    try damage(old, in: Folder(path))
    try book.store.backUp(to: path)
    let backup = try Store(at: path, features: Feature.standard)
    #expect(named([old]) { try backup.verifyAndNote(progress: nil) } == [old])

    try file(of: old, in: Folder(path)).remove()
    try book.store.backUp(to: path)
    _ = try backup.verifyAndNote(progress: nil)

    let new = try posted(by: "ada")
    try damage(new, in: book.store.folder)
    #expect(named([old, new]) { try book.store.backUp(to: path) } == [new])
  }

  @Test func aScreenFetchesThePictureOfAPrizeOnceItIsDrawnAtItsShow() throws {
    let (id, screen) = (try upload(as: "mod"), Caller.display(of: "s", results: true))
    try book.send(
      ScheduleShow(show: "s", title: "Live", starts: book.now, ends: book.now.adding(days: 1)), as: mod)
    try book.send(AdmitToShow(show: "s", user: "ada"), as: mod)
    try book.send(AddPrize(prize: "mug", title: "Mug", image: id.rawValue), as: mod)
    #expect(try !viewers(of: id).contains(screen))
    try #require(book.failures(in: #"{"command":"raffle.draw","prize":"mug","show":"s"}"#) == [])
    #expect(try viewers(of: id).contains(screen))
  }

  @Test func eachSizeComesBackAndNoneLiesInTheClear() throws {
    let id = try upload(as: "ada")
    for size in PictureSize.allCases { #expect(try read(id, size) == pixels(id, size)) }
    #expect(book.store.folder.files(holding: "pixels of") == [])

    try File(file(of: id, in: book.store.folder).path, .update).write([0, 0, 0, 0], at: 40)
    #expect(throws: StoreError.self) { try read(id, .small) }
  }

  @Test func aPostsPictureIsForItsReadersAndAReportKeepsItForStaff() throws {
    let id = try upload(as: "ada")
    #expect(try viewers(of: id) == [ada])
    try book.send(PublishPost(post: "p", feed: .user("ada"), text: "Look", image: id.rawValue), as: ada)
    #expect(try viewers(of: id) == [ada, bob])
    try book.send(ReportPost(post: "p"), as: bob)
    #expect(try viewers(of: id) == [ada, bob, mod])
    try book.send(DeletePost(post: "p"), as: ada)
    #expect(try viewers(of: id) == [ada, mod])
    try book.expect(RemovePicture(picture: id), as: ada, isRefusedFor: "picture_in_use")
    try book.send(DismissReports(post: "p"), as: mod)
    try book.send(RemovePicture(picture: id), as: ada)
    #expect(try viewers(of: id) == [])
  }

  @Test func aPhotoIsInRowsButNotPastABlockOrOnAScreen() throws {
    let id = try upload(as: "ada")
    try book.send(UpdateUser(photo: .set("https://example.org/v1/pictures/\(id)?expires=1")), as: ada)
    let photo = try #require(book.query(ProfileQuery(), as: ada).photo)
    #expect(PictureReference(photo)?.id == id)
    try book.send(
      ScheduleShow(show: "s", title: "Live", starts: book.now, ends: book.now.adding(days: 1)), as: mod)
    try book.send(AdmitToShow(show: "s", user: "ada"), as: mod)
    try book.send(PublishPost(feed: .wall("s"), text: "Hello"), as: ada)
    try book.send(BlockUser(user: "tom"), as: ada)

    #expect(try viewers(of: id) == [ada, bob, mod])
    #expect(try book.query(FriendsQuery(), as: bob).items.map(\.avatar) == [photo])
    #expect(try book.query(FriendsQuery(), as: ada).items.map(\.avatar) == [nil])
    let avatars = try [bob, tom, .display(of: "s")].flatMap {
      try book.query(LeaderboardQuery(board: .show("s")), as: $0).items.map(\.avatar)
    }
    #expect(avatars == [photo, nil, nil])
  }

  @Test func nobodyUsesAnothersPictureOrOneTooOften() throws {
    let id = try upload(as: "ada").rawValue
    try book.expect(UpdateUser(photo: .set(id)), as: bob, isRefusedFor: "bad_url")
    try book.expect(AddSponsor(name: "Acme", banner: id), as: mod, isRefusedFor: "bad_url")
    try book.expect(AddSponsor(name: "Acme", banner: id), as: .operator, isRefusedFor: "bad_url")
    let post = PublishPost(feed: .user("ada"), text: "Again", image: id)
    for _ in 1...20 { try book.send(post, as: ada) }
    try book.expect(post, as: ada, isRefusedFor: "too_many_uses")
  }

  @Test func anErasureDestroysAUsersOwnPicturesAndLeavesTheCommunitys() throws {
    let (own, banner, news) = try (upload(as: "mod"), upload(as: "mod"), upload(as: "mod"))
    try book.send(UpdateUser(photo: .set(own.rawValue)), as: mod)
    try book.send(AddSponsor(name: "Acme", banner: banner.rawValue), as: mod)
    try book.send(PublishPost(feed: .news, text: "Hear", image: news.rawValue), as: mod)
    let key = try #require(book.store.read(as: Envelope(.operator)) { try $0.pictures[own] }).reference.secret

    try book.send(EraseUser(user: "mod"), as: .operator)
    #expect(try book.store.audit.replay().map(\.description) == [])
    try Purger(book.store).purge()
    #expect(file(of: own, in: book.store.folder).size == 0)
    #expect(book.store.folder.files(holding: key) == [])
    #expect(try [own, banner, news].map { try read($0) } == [nil, pixels(banner), pixels(news)])
    #expect(
      try viewers(of: banner).contains(tom) && viewers(of: banner).contains(.display(of: "s", results: true)))
  }

  @Test func theQuotaCountsWhatIsInUseOrNew() throws {
    let (old, used) = try (upload(as: "ada", bytes: 400), upload(as: "ada", bytes: 400))
    for id in [old, used] { try book.send(UpdateUser(photo: .set(id.rawValue)), as: ada) }
    try book.expect(
      AddPicture(user: "ada", bytes: 201, quota: 1000), as: .operator, isRefusedFor: "picture_quota")

    book.now = book.now.adding(days: 1)
    let new = try upload(as: "ada", bytes: 600, quota: 1000)
    let listed = try book.query(PicturesQuery(), as: ada).items
    #expect(listed.map(\.picture) == [used, new] && listed.map(\.inUse) == [true, false])
    try storage.sweep()
    #expect([old, used].map { file(of: $0, in: book.store.folder).size > 0 } == [false, true])
  }

  @Test func aBackupRestoresPicturesButNotThoseErasedSince() throws {
    let (hers, his) = try (upload(as: "ada"), upload(as: "bob"))
    try book.store.backUp(to: book.scratch["backup"])
    try book.send(EraseUser(user: "bob"), as: .operator)
    _ = try Store.restore(book.scratch["backup"], at: book.scratch["restored"], features: Feature.standard)
    let restored = try Store(at: book.scratch["restored"], features: Feature.standard)
    #expect(try [hers, his].map { try read($0, in: restored) } == [pixels(hers), nil])
  }

  @Test(arguments: [false, true]) func anUpdateOfABackupBringsThePictures(isRunning: Bool) throws {
    var running = RunningBackup(of: book.store, at: book.scratch["backup"])
    func update() throws {
      guard isRunning else {
        _ = try book.store.backUp(to: book.scratch["backup"])
        return
      }
      try running.update(mayReadViews: true, progress: nil)
    }
    let old = try upload(as: "bob")
    try update()
    let new = try book.send(AddPicture(user: "ada", bytes: 100), as: .operator).picture
    try book.send(EraseUser(user: "bob"), as: .operator)
    try storage.sweep()
    try update()
    try write(new)
    try update()
    #expect(file(of: old, in: Folder(book.scratch["backup"])).size == 0)
    _ = try Store.restore(book.scratch["backup"], at: book.scratch["restored"], features: Feature.standard)
    #expect(try read(new, in: Store(at: book.scratch["restored"], features: Feature.standard)) == pixels(new))
  }

  @Test func copyingAgainAddsWhatIsNewAndEmptiesWhatWasErasedButNotWhatWasLost() throws {
    let (erased, lost) = try (upload(as: "bob"), upload(as: "ada"))
    let copy = Folder(book.scratch["copy"])
    try copy.create()
    try book.store.folder.copyPictures(to: copy)
    let new = try upload(as: "ada")
    try book.send(EraseUser(user: "bob"), as: .operator)
    try storage.sweep()
    try file(of: lost, in: book.store.folder).remove()
    for _ in 1...2 { try book.store.folder.copyPictures(to: copy) }
    #expect([erased, lost, new].map { file(of: $0, in: copy).size > 0 } == [false, true, true])
  }
}

import Foundation
import Testing

@testable import TallybookClient

/// What an embedder's module of messages holds. These mirror standard ones, so that the stock server takes them.
private struct Plan: CodableMessage, BookCommand, Equatable {
  struct Result: Codable { let task: FocusTaskID }

  static let name = "task.add"

  let title: String
  var due: LocalDate?
}

private struct Plans: CodableMessage, BookQuery {
  struct Item: Codable, Equatable {
    let title: String
    let due: LocalDate?
  }

  typealias Result = ResultPage<Item>

  static let name = "tasks"

  var list = "inventory"
  var limit: Int?
  var after: PageCursor?
}

private struct Tagged: CodableMessage, BookQuery {
  typealias Result = Int

  static let name = "workouts"

  let tags: [String]
}

@Suite(.serialized, .timeLimit(.minutes(15))) enum ClientTests {}

extension ClientTests {
  struct Requests {
    @Test func commandsAndQueriesAreTyped() async throws {
      let server = try TestServer()
      let book = try await server.open()
      #expect(await reason { try await book.plans } == "login_required")
      #expect(await reason { try await book.logIn("ada", password: "wrong") } == "wrong_login")
      #expect(try await book.logIn("ada", password: TestServer.password) == "ada")

      let end = try #require(Timestamp("2020-03-02T23:45:00Z"))
      let run = LogWorkout(kind: .run, minutes: 30, meters: Amount(thousandths: 5_200_500))
      let first = try await book.send(run, id: "run-1", at: end, zone: Zone("Asia/Tokyo"))
      let again = try await book.send(run, id: "run-1", at: end, zone: Zone("Asia/Tokyo"))
      #expect(!first.isDuplicate && again.isDuplicate && again.position == first.position)
      let listed = try #require(try await book.query(WorkoutsQuery()).items.first)
      #expect(listed.workout == first.result.workout && listed.meters == run.meters && listed.kcal == nil)
      #expect("\(listed.start) \(listed.date)" == "2020-03-02T23:15:00Z 2020-03-03")
      #expect(try await book.query(HealthDayQuery(date: listed.date)).metrics[.exercise]?.value == 30)
      #expect(await reason { try await book.send(run, id: "a\nb") } == "bad_value")

      try await book.send(AddFocusTask(task: "t", title: "Stretch", note: "Slowly"))
      try await book.send(UpdateFocusTask(task: "t", note: .clear))
      #expect(try await book.query(FocusTasksQuery(list: .inventory)).items.map(\.note) == [nil])

      let name = "C++ & co=é?"
      try server.tally("do", "place.add", "--name", name, "--category", name, "--lat", "1", "--lon", "1")
      let near = try await book.query(PlacesNearQuery(lat: 1, lon: 1, meters: 10, category: name))
      #expect(near.items.map(\.name) == [name])

      let offline = try await server.open(isOnline: false)
      #expect(await reason { try await offline.send(run) } == "unreachable")
      await book.close()
      #expect(await reason { try await book.plans } == "closed")
    }

    @Test func anEmbeddersTypesAreSentQueuedAndPaged() async throws {
      let server = try TestServer()
      let book = try await server.loggedIn()
      let plans = (1...5).map { Plan(title: "Plan \($0)", due: $0 == 2 ? LocalDate("2030-01-01") : nil) }
      #expect(try await !book.send(plans[0]).result.task.rawValue.isEmpty)
      for plan in plans.dropFirst() { #expect(try await book.enqueue(plan).command(as: Plan.self) == plan) }
      try await book.sync()
      let sizes = try await book.pages(of: Plans(limit: 2)).reduce(into: []) { $0.append($1.items.count) }
      #expect(sizes == [2, 2, 1])
      let items = try await book.items(of: Plans(limit: 2)).reduce(into: []) { $0.append($1) }
      #expect(items == plans.map { Plans.Item(title: $0.title, due: $0.due) })
      // An empty list must reach the server, though no query string can spell it.
      #expect(await reason { try await book.query(Tagged(tags: [])) } == "unknown_field")
      #expect(try JSON(parsing: #"{"value":7}"#).result(as: Int.self) == 7)
    }

    @Test func anAnswerOfALaterReleaseIsReadAsFarAsItIsKnown() throws {
      func workout(_ kind: String) -> String {
        #"{"workout":"w","kind":"\#(kind)","start":"2020-03-02T10:00:00.000Z","minutes":1.5,"meters":null,"#
          + #""kcal":null,"date":"2020-03-02","mood":{"new":true}}"#
      }
      let page = #"{"items":[\#(workout("levitate")),\#(workout("run"))],"total":2,"next":null,"more":1}"#
      #expect(try JSON(parsing: page).result(as: ResultPage<ListedWorkout>.self).items.map(\.kind) == [.run])
      let score = #"{"value":1,"points":2}"#
      let day = #"{"date":"2020-03-02","points":2,"metrics":{"steps":\#(score),"luck":\#(score)}}"#
      #expect(try Array(JSON(parsing: day).result(as: HealthDay.self).metrics.keys) == [.steps])
      for broken in [#"{"date":"2020-03-02"}"#, #"{"date":1,"points":2,"metrics":{}}"#, "[]"] {
        let refusal = #expect(throws: Refusal.self) { try JSON(parsing: broken).result(as: HealthDay.self) }
        #expect(refusal?.reason == "unreadable_answer")
      }
    }

    @Test(arguments: [1, 2, 7, 100]) func eventsAreFoundInPiecesOfAnySize(size: Int) {
      let bytes = Array(":\n\nevent: 1\ndata: {\"a\":\"é\"}\n\ndata:2\r\n\r\nevent: 3\ndata: cut".utf8)
      var parser = EventParser()
      let events = stride(from: 0, to: bytes.count, by: size).flatMap {
        parser.events(in: Data(bytes[$0...].prefix(size)))
      }
      #expect(events == [.init(name: "1", data: Array(#"{"a":"é"}"#.utf8)), .init(data: Array("2".utf8))])
    }

    @Test func aRestoredServerIsNotWaitedForForEver() async throws {
      let server = try TestServer()
      await (try server.loggedIn()).close()
      let copy = server.path(of: "copy")
      try server.restart { try FileManager.default.copyItem(atPath: $0, toPath: copy) }
      let book = try await server.open()
      try await book.send(AddFocusTask(title: "Lost"))
      await book.close()
      try server.restart { store in
        try FileManager.default.removeItem(atPath: store)
        try FileManager.default.moveItem(atPath: copy, toPath: store)
      }

      let reopened = try await server.open()
      let session = try #require(try reopened.logins.current().session)
      #expect(await session.writtenPosition > 0)
      #expect(try await reopened.plans == [])
      #expect(await session.writtenPosition == 0)
    }

    @Test func aPictureIsUploadedAndTheExportDownloaded() async throws {
      let server = try TestServer()
      let book = try await server.loggedIn()
      let pixel =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
      let bytes = try #require(Data(base64Encoded: pixel))
      let uploaded = try await book.uploadPicture(bytes, id: "first")
      #expect(try await book.uploadPicture(bytes, id: "first").picture == uploaded.picture)
      await #expect(throws: Refusal.self) { try await book.uploadPicture(Data("No picture".utf8)) }
      try await book.send(UpdateUser(photo: .set(uploaded.picture)))
      let photo = try await book.observe(ProfileQuery()).first { _ in true }?.photo
      #expect(photo?.hasPrefix("/v1/pictures/\(uploaded.picture)?expires=") == true)
      let expired =
        "https://elsewhere.invalid/v1/pictures/\(uploaded.picture)?expires=1&signature=x&size=small"
      for name in [uploaded.picture, try #require(photo), expired] {
        #expect(try await book.downloadPicture(name).starts(with: [0xff, 0xd8, 0xff]))
      }
      #expect(await reason { _ = try await book.downloadPicture("https://example.org/me.jpg") } == "bad_url")
      #expect(await reason { _ = try await book.downloadPicture("none", size: .small) } == "unknown_picture")

      let path = server.path(of: "export.json")
      try await book.downloadExport(to: path)
      #expect(try String(contentsOfFile: path, encoding: .utf8).contains("ada@example.org"))
      try await book.logOut()
      #expect(await reason { try await book.downloadExport(to: path) } == "login_required")
      #expect(!FileManager.default.fileExists(atPath: path))
    }

    @Test func aDeviceForPushesGoesWithTheLoginThatRegisteredIt() async throws {
      let server = try TestServer()
      let (phone, watch) = try await (server.loggedIn(), server.loggedIn(on: "watch"))
      try await phone.send(RegisterDevice(token: "740f4707bebcf74f"))
      #expect(try await watch.query(DevicesQuery()).items.map(\.token) == ["740f4707bebcf74f"])
      try await phone.logOut()
      #expect(try await watch.query(DevicesQuery()).items.isEmpty)
    }

    @Test func aGuestJoinsAShowAndStaysLoggedIn() async throws {
      let server = try TestServer()
      try server.tally(
        "do", "show.schedule", "--show", "live", "--title", "Live", "--starts", "2099-03-02T20:00:00Z",
        "--ends",
        "2099-03-02T22:00:00Z")
      try server.tally("do", "show.set-code", "--show", "live", "--code", "ENCORE")
      let book = try await server.loggedIn()
      #expect(await reason { try await book.joinAsGuest(code: "WRONG", username: "Gus") } == "unknown_code")
      #expect(book.status.user == "ada")
      let guest = try await book.joinAsGuest(code: "encore", username: "Gus")
      await book.close()

      let again = try await server.open()
      #expect(guest.show == "live" && again.status.user == guest.user)
      #expect(try await again.query(ProfileQuery()).username == "Gus")
      #expect(await reason { try await again.plans } == "not_for_guests")
    }

    @Test func aWrongAddressOrFolderIsNamed() async throws {
      let server = try TestServer()
      #expect(
        await reason { try await RemoteBook.open(server.folder, storage: server.path(of: "a")) } == "bad_url")
      try Data().write(to: server.folder.appending(path: "file"))
      #expect(await reason { try await server.open("file/inside") } == "storage_failed")
    }
  }
}

import Tallybook
import TallybookTestSupport
import Testing

@testable import TallybookImport

extension TestBook {
  /// Imports a text, and gives how many rows were added, duplicates and skipped.
  @discardableResult
  func `import`(_ format: ImportFormat, _ text: String, _ choose: Choices = { _ in }) throws -> [Int] {
    var (options, report) = (ImportOptions(), ImportReport())
    choose(&options)
    try store.import(format, from: scratch.file("file", text), options: options, into: &report) { _, _ in }
    return [report.added, report.duplicates, report.skipped]
  }

  /// Requires each line of a scenario to go as it says.
  func check(_ scenario: String, sourceLocation: SourceLocation = #_sourceLocation) throws {
    #expect(try failures(in: scenario) == [], sourceLocation: sourceLocation)
  }
}

@Suite(.timeLimit(.minutes(15))) struct ImportingTests {
  private func steps(_ count: Int) -> String {
    #"{"query":"health-range","user":"ada","from":"2026-03-01","to":"2026-03-09"} => {"totals":{"steps":\#(count)}}"#
  }

  @Test func edgesMakeUsersAndFriendsOnce() throws {
    let book = try TestBook(users: "ada")
    let file = "ada 1\n1 ada\n2 2\n1 2\n"
    #expect(try book.import(.edges, file) == [0, 0, 4])
    #expect(try book.import(.edges, file) { $0.createUsers = true } == [2, 0, 2])
    #expect(try book.import(.edges, file + "2 ada") == [1, 3, 1])
    try book.check(
      #"{"query":"friends","user":"ada"} => {"items":[{"username":"user1"},{"username":"user2"}]}"#)
  }

  @Test func theLatestFileCountsAndOnlyWhatChangedInIt() throws {
    let book = try TestBook(users: "ada")
    let (earlier, later) = (
      "date,steps\n2026-03-01,10\n2026-03-02,3", "date,steps\n2026-03-01,10\n2026-03-02,20"
    )
    #expect(try book.import(.activity, earlier) { $0.user = "ada" } == [2, 0, 0])
    #expect(try book.import(.activity, later) { $0.user = "ada" } == [1, 1, 0])
    try book.send(SetActivity(date: day("2026-03-01"), steps: 0), as: .user("ada"))
    #expect(try book.import(.activity, later) { $0.user = "ada" } == [0, 2, 0])
    try book.check(steps(20))
    #expect(try book.import(.activity, earlier) { $0.user = "ada" } == [1, 1, 0])
    #expect(
      try book.import(.activity, "date,steps,sleep\n2026-03-01,10,400") { $0.user = "ada" } == [1, 0, 0])
    try book.check(steps(3))
  }

  @Test func aDayUnderTheIDOfVersion1IsKnown() throws {
    let book = try TestBook(users: "ada")
    try book.check(
      """
      {"command":"activity.set","actor":"ada","id":"activity:2026-03-01","date":"2026-03-01","steps":5}
      {"command":"activity.set","actor":"ada","id":"activity:2026-03-01:2","date":"2026-03-01","steps":10}
      {"command":"activity.set","actor":"ada","date":"2026-03-01","steps":7}
      """)
    #expect(try book.import(.activity, "date,steps\n2026-03-01,10") { $0.user = "ada" } == [0, 1, 0])
    try book.check(steps(7))
  }

  @Test func version1LeftOutOfItsEventsWhatADayHadAlready() throws {
    let book = try TestBook(users: "ada")
    // A later `at` keeps these totals out of the event, too.
    let later = book.store.clock().adding(minutes: 1)
    try book.check(
      """
      {"command":"activity.set","actor":"ada","at":"\(later)","date":"2026-03-01","steps":10,"water":0}
      {"command":"activity.set","actor":"ada","id":"activity:2026-03-01","date":"2026-03-01","steps":10,"water":0,"sleep":400}
      """)
    for file in ["date,steps,water,sleep\n2026-03-01,10,0,400", "date,water\n2026-03-01,0"] {
      #expect(try book.import(.activity, file) { $0.user = "ada" } == [0, 1, 0])
    }
  }

  @Test func aDaysIDHidesItsDate() throws {
    let book = try TestBook(users: "ada")
    let days = DayImports(store: book.store, ids: CommandIDs(store: book.store))
    let id = try days.command(for: [.steps: 1], on: day("2026-03-01"), of: "ada", series: "activity").envelope
      .id
    #expect(id?.wholeMatch(of: /day:[0-9a-f]{32}/) != nil)
  }

  @Test(arguments: [("user", ""), ("Name", ""), ("Id", ""), ("Name", "\nada,2026-03-02,")])
  func anotherUsersRowsAreRefused(heading: String, more: String) throws {
    let book = try TestBook(users: "ada", "bob")
    let file = heading + ",date,steps\nbob,2026-03-01,10" + more
    let refusal = #expect(throws: Refusal.self) { try book.import(.activity, file) { $0.user = "ada" } }
    #expect(refusal?.reason == "another_user")
    try book.check(steps(0))
    #expect(
      try book.import(.activity, file) { ($0.user, $0.columns) = ("ada", ["user": "none"]) }[0] == 1)
  }

  @Test func devicesAreMergedAndKnownUnderTheirFormerSource() throws {
    let book = try TestBook(users: "ada")
    try book.check(
      #"{"command":"samples.record","actor":"ada","source":"watch","samples":[{"metric":"steps","start":"2026-03-03T07:00:00Z","end":"2026-03-03T07:30:00Z","value":70}]}"#
    )
    let records = [
      ("Withings", "manufacturer:Withings, model:ScanWatch", 70), ("iPhone", "", 80), ("Work iPhone", "", 90),
    ]
    .map { AppleHealthTests.record("StepCount", #"sourceName="\#($0)" device="\#($1)" value="\#($2)""#) }
    #expect(
      try book.import(.appleHealth, AppleHealthTests.export(records.joined())) { $0.user = "ada" } == [
        2, 1, 0,
      ])
    try book.check(steps(70))
  }

  @Test func theDevicesOfSeparateExportsAreMergedAndRankAsTheirKind() throws {
    let book = try TestBook(users: "ada")
    let devices = [
      ("Ada's iPhone", 90), ("Work iPhone", 95), ("Old Apple Watch", 70), ("New Apple Watch", 60),
    ]
    for ((name, count), total) in zip([("App", 99)] + devices, [99, 90, 90, 70, 60]) {
      let record = AppleHealthTests.record("StepCount", #"sourceName="\#(name)" value="\#(count)""#)
      #expect(
        try book.import(.appleHealth, AppleHealthTests.export(record)) { $0.user = "ada" } == [1, 0, 0])
      try book.check(steps(total))
    }
    try book.send(RankSources(sources: ["phone"]), as: .user("ada"))
    try book.check(steps(90))
    try book.send(RankSources(sources: ["phone (Apple Health): Work iPhone", "phone"]), as: .user("ada"))
    try book.check(steps(95))
  }

  /// The record starts at 07:00 UTC on 3 March, which its offset puts on 2 March.
  @Test(arguments: [
    ("Pacific/Honolulu", "Asia/Tokyo", "Asia/Tokyo", 2), ("", "Pacific/Honolulu", "Asia/Tokyo", 2),
    ("", "", "Asia/Tokyo", 3), ("", "", "", 2), ("GMT+0900", "", "", 3), ("", "UTC", "", 3),
    ("", "", "UTC", 3),
    ("", "", "Asia/Tokyo UTC", 3), ("", "", "UTC none", 2),
  ])
  func aRecordsDayGoesByItsZoneThenTheFlagThenHome(recorded: String, flag: String, home: String, date: Int)
    throws
  {
    let book = try TestBook(users: "ada")
    for zone in home.words {
      let value = zone == "none" ? "null" : #""\#(zone)""#
      try book.check(#"{"command":"user.update","actor":"ada","homeZone":\#(value)}"#)
    }
    let rest = #"\#(AppleHealthTests.times)><MetadataEntry key="HKTimeZone" value="\#(recorded)"/>"#
    let file = AppleHealthTests.export(
      #"<Record type="StepCount" value="5" \#(rest)</Record>"#, #"<Workout duration="30" \#(rest)</Workout>"#)
    try book.import(.appleHealth, file) { ($0.user, $0.zone) = ("ada", Zone(flag)) }
    try book.check(
      #"{"query":"health-day","user":"ada","date":"2026-03-0\#(date)"} => {"metrics":{"steps":{"value":5},"exercise":{"value":30}}}"#
    )
  }

  @Test func oneWorkoutInTwoFormatsCountsOnce() throws {
    let book = try TestBook(users: "ada")
    let track = TrackTests.gpx(TrackTests.morning).replacing("trail_running", with: "")
    let list = "Activity Type,Date,Time\nRunning,2026-03-02 08:00:02,09:58"
    func kinds() throws -> [WorkoutKind] { try book.query(WorkoutsQuery(user: "ada")).items.map(\.kind) }
    try book.import(.gpx, track) { $0.user = "ada" }
    #expect(try book.import(.workouts, list) { $0.user = "ada" } == [0, 1, 0])
    #expect(try book.import(.gpx, track) { $0.user = "ada" } == [0, 1, 0])
    #expect(try kinds() == [.run])

    let workout = try book.query(WorkoutsQuery(user: "ada")).items[0].workout
    try book.send(AmendWorkout(workout: workout, kind: .other), as: .user("ada"))
    try book.import(.workouts, list) { $0.user = "ada" }
    #expect(try kinds() == [.other])
    try book.send(DeleteWorkout(workout: workout), as: .user("ada"))
    #expect(try book.import(.workouts, list) { $0.user = "ada" } == [0, 1, 0])
    #expect(try kinds() == [])
  }

  @Test func questionsAreShuffledTimedAndKnownAgain() throws {
    let book = try TestBook()
    try book.check(
      #"{"command":"show.schedule","show":"s","title":"T","starts":"2026-06-01T19:00:00Z","ends":"2026-06-01T21:00:00Z"}"#
    )
    let file = (1...40).map { "Question \($0)?{=yes ~no ~maybe}\n" }.joined()
    #expect(try book.import(.gift, file) { ($0.show, $0.seconds) = ("s", 20) } == [40, 0, 0])
    #expect(
      try book.import(.gift, file + "Last?{=a ~b ~c ~d}") { ($0.show, $0.shuffles) = ("s", false) } == [
        1, 40, 0,
      ])
    let added = try book.store.events.recorded(after: 0).compactMap { $0.event as? QuestionAdded }
    #expect(added.prefix(40).allSatisfy { $0.seconds == 20 && $0.choices[$0.correct[0]] == "yes" })
    #expect(Set(added.map(\.correct)).count > 1)
    #expect(added.last?.choices == ["a", "b", "c", "d"])
  }

  @Test func aSheetsSpellingsAndPointsAreStored() throws {
    let book = try TestBook()
    try book.check(
      #"{"command":"show.schedule","show":"s","title":"T","starts":"2026-06-01T19:00:00Z","ends":"2026-06-01T21:00:00Z"}"#
    )
    let file = "Question,Correct,Points\nCapital of Colombia?,Bogotá|Santa Fe,2000\nBees make?,honey,"
    #expect(try book.import(.questions, file) { $0.show = "s" } == [2, 0, 0])
    let added = try book.store.events.recorded(after: 0).compactMap { $0.event as? QuestionAdded }
    #expect(added.map(\.accepted) == [["Bogotá", "Santa Fe"], ["honey"]])
    #expect(added.map(\.points) == [2000, 1000])
  }

  @Test func theRulesApplyToEachRow() throws {
    let book = try TestBook(users: "ada")
    #expect(
      try book.import(.activity, "date,steps\n2026-03-01,200001\n2026-03-02,7") { $0.user = "ada" } == [
        1, 0, 1,
      ])
    try book.check(steps(7))
  }

  @Test func aTrackIsOneWorkoutWhateverItsKind() throws {
    let book = try TestBook(users: "ada")
    let file = TrackTests.gpx(TrackTests.morning)
    #expect(try book.import(.gpx, file) { $0.user = "ada" } == [1, 0, 0])
    #expect(try book.import(.gpx, file) { ($0.user, $0.kind) = ("ada", .walk) } == [0, 1, 0])
    try book.check(#"{"query":"workouts","user":"ada"} => {"items":[{"kind":"walk"}]}"#)
    try book.check(
      #"{"query":"health-range","user":"ada","from":"2026-03-02","to":"2026-03-02"} => {"totals":{"exercise":10,"distance":1111.951}}"#
    )
  }

  @Test func samplesAreRankedAndCountOnTheFilesOwnDay() throws {
    let book = try TestBook(users: "ada")
    let watch = AppleHealthTests.record("StepCount", #"sourceName="Apple Watch" unit="count" value="70""#)
    let file = AppleHealthTests.export(
      AppleHealthTests.steps(120), watch, "<Correlation>\(watch)</Correlation>",
      AppleHealthTests.steps(200_001))
    #expect(try book.import(.appleHealth, file) { $0.user = "ada" } == [2, 1, 1])
    try book.check(
      #"{"query":"health-day","user":"ada","date":"2026-03-02"} => {"metrics":{"steps":{"value":70}}}"#)
  }

  @Test func whatTheUserDeletedStaysDeleted() throws {
    let book = try TestBook(users: "ada", "bob")
    let runs = ["00", "01"].map {
      #"<Workout workoutActivityType="Running" duration="30" startDate="2026-03-02 08:\#($0):00 +0100"/>"#
    }
    let export = AppleHealthTests.export(AppleHealthTests.steps(120), runs.joined())
    #expect(try book.import(.appleHealth, export) { $0.user = "ada" } == [2, 1, 0])
    #expect(try book.import(.edges, "ada bob") == [1, 0, 0])

    let sample = try book.query(SamplesQuery(user: "ada", metric: .steps, date: day("2026-03-02"))).items[0]
      .sample
    try book.send(DeleteSamples(samples: [sample]), as: .user("ada"))
    try book.send(
      DeleteWorkout(workout: book.query(WorkoutsQuery(user: "ada")).items[0].workout), as: .user("ada"))
    try book.check(#"{"command":"friend.remove","actor":"ada","user":"bob"}"#)

    #expect(try book.import(.appleHealth, export) { $0.user = "ada" } == [0, 3, 0])
    #expect(try book.import(.edges, "bob ada") == [0, 1, 0])
    try book.check(steps(0))
    #expect(try book.query(WorkoutsQuery(user: "ada")).total == 0)
  }

  @Test func anErasedUserIsNotRegisteredAgain() throws {
    let book = try TestBook(users: "ada", "bob")
    try book.check(#"{"command":"user.erase","user":"bob"}"#)
    #expect(try book.import(.edges, "ada bob") { $0.createUsers = true } == [0, 0, 1])
  }

  @Test func anInterruptedImportGoesOn() throws {
    let book = try TestBook(users: "ada")
    let hours = (0..<5200).map { "\(time("2025-01-01T00:00:00Z").adding(minutes: $0 * 60)),1\n" }
    let file = "ActivityHour,StepTotal\n" + hours.joined()
    var (options, report, calls) = (ImportOptions(), ImportReport(), 0)
    options.user = "ada"
    #expect(throws: CancellationError.self) {
      try book.store.import(.fitbit, from: book.scratch.file("hours", file), options: options, into: &report)
      { _, _ in
        calls += 1
        if calls == 2 { throw CancellationError() }
      }
    }
    #expect(report.added == 5000)
    #expect(try book.import(.fitbit, file) { $0.user = "ada" } == [200, 5000, 0])
  }

  @Test func samplesOfMoreDaysThanACommandTakesAreImportedWhole() throws {
    let book = try TestBook(users: "ada")
    let hours = (0..<3700).map { "\(time("2015-01-01T08:00:00Z").adding(days: $0)),1000\n" }
    let file = "ActivityHour,StepTotal\n" + hours.joined()
    #expect(try book.import(.fitbit, file) { $0.user = "ada" } == [3700, 0, 0])
    #expect(try book.query(RankQuery(board: .health, user: "ada")).points == 3700 * 5)
  }

  @Test func aHistoryComesBackAsItWentIn() throws {
    let book = try TestBook(users: "ada")
    let history = [
      #"2026-03-02T23:30:00-04:00 duration=25 description="a \"b\"\n\u001b" tags=work,café"#,
      "2026-03-03T09:00:00Z duration=50",
    ]
    #expect(try book.import(.openPomodoro, history.joined(separator: "\n")) { $0.user = "ada" } == [2, 0, 0])
    #expect(try book.import(.openPomodoro, "2026-03-03T09:10:00Z") { $0.user = "ada" } == [0, 0, 1])
    try book.send(RecordPomodoro(start: time("2026-03-04T09:00:00.5Z"), minutes: 5), as: .user("ada"))
    var lines: [String] = []
    try book.store.exportOpenPomodoro(of: "ada") { lines.append($0) }
    #expect(lines == history + ["2026-03-04T09:00:00Z duration=5"])
    #expect(try book.import(.openPomodoro, lines.joined(separator: "\n")) { $0.user = "ada" } == [0, 3, 0])
  }

  @Test func questionsBelongToTheirShow() throws {
    let book = try TestBook()
    let file = "Ice floats.{T}\n\nPair.{=a->1 =b->2}"
    #expect(throws: Refusal.self) { try book.import(.gift, file) { $0.show = "one" } }
    for show in ["one", "two"] {
      try book.check(
        #"{"command":"show.schedule","show":"\#(show)","title":"T","starts":"2026-06-01T19:00:00Z","ends":"2026-06-01T21:00:00Z"}"#
      )
      #expect(try book.import(.gift, file) { $0.show = ShowID(show) } == [1, 0, 1])
    }
    #expect(try book.import(.gift, file) { $0.show = "one" } == [0, 1, 1])
    try book.check(
      #"{"query":"questions","show":"one"} => {"items":[{"text":"Ice floats.","choices":["True","False"]}]}"#)
  }

  @Test func aPlaceThatWasEditedUpstreamIsTheSame() throws {
    let book = try TestBook()
    let files = [41.0, 41.001].map {
      #"{"id":"node/7","properties":{"amenity":"cafe"},"geometry":{"type":"Point","coordinates":[2,\#($0)]}}"#
    }
    #expect(try files.map { try book.import(.geojson, $0) } == [[1, 0, 0], [0, 1, 0]])
    try book.check(
      #"{"query":"places-near","lat":41,"lon":2,"meters":500} => {"items":[{"category":"cafe","lat":41}]}"#)
  }

  @Test func idsOfPersonalValuesDependOnTheKey() throws {
    let books = [try TestBook(users: "ada"), try TestBook(users: "ada")]
    let ids = try [books[0], books[0], books[1]].map {
      try Pseudonyms(of: "ada", in: $0.store)?.id(for: "8:00")
    }
    #expect(ids[0] == ids[1] && ids[0] != ids[2])
  }

  @Test func theLibraryImportsIntoABook() async throws {
    let scratch = try TemporaryFolder()
    let book = try await Book.open(at: scratch["store"])
    var options = ImportOptions()
    options.createUsers = true
    let report = try await book.import(.edges, from: scratch.file("edges", "1 2\n3\n2 3"), options: options)
    #expect([report.read, report.added, report.errors, report.usersCreated] == [3, 2, 1, 3])
    #expect(report.skips.map(\.lines) == [[2]])
  }
}

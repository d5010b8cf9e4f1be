import Foundation
import Tallybook
import TallybookTestSupport
import Testing

private enum Mood: String, Codable, CaseIterable { case glad, sad }

private struct Spot: Codable, Equatable {
  var name: String
  var height: Double?
}

/// Has a property of every kind, and gives itself back.
private struct Echo: CodableCommand, Equatable {
  static let name = "echo"
  static let access = Access.anyone

  var flag = true
  var small: UInt8 = 7
  var amount = Amount(thousandths: 1234)
  var mood = Mood.sad
  var user: UserID = "ada"
  var feed = FeedID.wall("s1")
  var when = time("2026-03-02T20:05:00.123Z")
  var date = Date(timeIntervalSince1970: 86_400)
  var born = day("1815-12-10")
  var uuid = UUID()
  var link = URL(string: "https://example.org/a?b=c")
  var data = Data([1, 2, 255])
  var spots = [Spot(name: "top", height: 2.5), Spot(name: "\u{0}")]
  var counts = ["a": 1, "b": -2]
  var note: String?

  func decide(in context: DecisionContext) -> Echo { self }
}

private struct Whispered: CodableEvent {
  static let name = "whispered"
  static var owners: [KeyPath<Self, UserID>] { [\.from, \.to] }

  let witness: UserID
  let from: UserID
  let to: UserID
  let text: Personal<String>
}

/// The same event after its properties were reordered, and one was added.
private struct Reordered: CodableEvent {
  static let name = "whispered"
  static var owners: [KeyPath<Self, UserID>] { [\.from, \.to] }

  let mood: Mood?
  let text: Personal<String>
  let to: UserID
  let from: UserID
  let witness: UserID
}

/// It has an upcast as version 1.0 spells it.
private struct Superseded: CodableEvent {
  static let name = "whispered"
  static var owners: [KeyPath<Self, UserID>] { [\.from, \.to] }

  let witness: UserID
  let from: UserID
  let to: UserID
  let text: Personal<String>

  var upcast: (any CodableEvent)? { Measured(length: text.value?.count ?? 0) }
}

private struct Measured: CodableEvent {
  static let name = "whispered"
  static let version = 2

  let length: Int
}

private struct Whisper: CodableCommand {
  static let name = "whisper"
  static let access = Access.users

  let text: String

  func decide(in context: DecisionContext) throws -> String {
    try context.emit(Whispered(witness: "cyd", from: context.user(), to: "bob", text: Personal(text)))
    return text.uppercased()
  }
}

@Suite struct CodableFeatureTests {
  private let book: TestBook

  init() throws {
    let feature = Feature("test", commands: [Echo.self, Whisper.self], events: [Whispered.self])
    book = try TestBook(users: "ada", "bob", "cyd", features: [feature])
  }

  private func whisper<Event: CodableEvent>(readAs events: [any CodableEvent.Type], _: Event.Type) throws
    -> Event?
  {
    let store = try book.reopened(features: Feature.standard + [Feature("test", events: events)])
    return try store.events.recorded(after: 3).first?.event as? Event
  }

  @Test func everyKindOfPropertyComesBackFromAReceipt() throws {
    let echo = Echo()
    #expect(try book.send(echo, as: .user("ada"), id: "e") == echo)
    #expect(try book.send(echo, as: .user("ada"), id: "e") == echo)
    #expect(book.refusal(Echo(), as: .user("ada"), id: "e") == .idReused)
  }

  @Test func linesAreCheckedAsForAStandardCommand() throws {
    let answers = book.run([
      #"{"command":"whisper","actor":"ada","text":"hi"}"#,
      #"{"command":"whisper","actor":"ada","txet":"hi"}"#,
      #"{"command":"whisper","actor":"ada","text":1}"#,
    ])
    #expect(answers[0]["result"] == ["value": "HI"])
    #expect(answers[1]["error"]?["message"]?.string?.contains("'text'") == true)
    #expect(answers[2]["error"]?["message"] == "Field 'text' must be text.")
    #expect(book.refusal(Echo(user: "no spaces"), as: .operator) == .invalid)
    #expect(book.refusal(Echo(spots: [Spot(name: "", height: .nan)]), as: .operator) == .invalid)
  }

  @Test func eitherOwnersErasureTakesThePersonalPropertyAndTheResult() throws {
    try book.send(Whisper(text: "secret"), as: .user("ada"), id: "w")
    #expect(book.store.folder.files(holding: "secret") + book.store.folder.files(holding: "SECRET") == [])
    try book.send(EraseUser(user: "cyd"), as: .operator)
    #expect(try whisper(readAs: [Whispered.self], Whispered.self)?.text.value == "secret")
    #expect(try book.send(Whisper(text: "secret"), as: .user("ada"), id: "w") == "SECRET")

    try book.send(EraseUser(user: "bob"), as: .operator)
    let left = try #require(try whisper(readAs: [Whispered.self], Whispered.self))
    #expect(left.text.value == nil && left.to == "bob")
    #expect(try book.send(Whisper(text: "secret"), as: .user("ada"), id: "w") == "")
  }

  @Test func anEventIsReadByName() throws {
    try book.send(Whisper(text: "hello"), as: .user("ada"))
    let reordered = try #require(try whisper(readAs: [Reordered.self], Reordered.self))
    #expect(reordered.from == "ada" && reordered.to == "bob" && reordered.text.value == "hello")
    #expect(try whisper(readAs: [Superseded.self, Measured.self], Measured.self)?.length == 5)
  }

  @Test func aBuildWithoutTheFeatureShowsItsEventsAndWritesNothing() throws {
    try book.send(Whisper(text: "hello"), as: .user("ada"))
    let plain = try book.reopened()
    var shown: [JSON] = []
    try plain.history.list(from: 4, through: 4, filter: EventFilter(user: "ada")) { shown.append($0.data) }
    #expect(shown == [["witness": "cyd", "from": "ada", "to": "bob"]])
    #expect(try plain.audit.verify().position == 4)
    #expect(throws: Refusal.self) { try plain.perform(EraseUser(user: "cyd"), Envelope(.operator)) }
  }

  @Test func whatNoFeatureListsIsRefused() throws {
    let lacking = try TestBook(users: "ada", "bob", features: [Feature("test", commands: [Whisper.self])])
    try lacking.expect(Echo(), as: .operator, isRefusedFor: "unknown_name")
    try lacking.expect(Whisper(text: ""), as: .user("ada"), isRefusedFor: "unknown_name")
  }

  @Test func anUnmetExpectationShowsPersonalProperties() throws {
    let error = #expect(throws: UnmetExpectation.self) {
      try book.expect(
        Whisper(text: "a"), as: .user("ada"),
        emits: Whispered(witness: "cyd", from: "ada", to: "bob", text: Personal("b")))
    }
    #expect(
      error?.description == """
        Whisper was to emit:
          - whispered {"witness":"cyd","from":"ada","to":"bob","text":"b"}
        It emitted:
          + whispered {"witness":"cyd","from":"ada","to":"bob","text":"a"}
        """)
  }
}

import Tallybook
import TallybookTesting
import Testing

private struct Waved: CodableEvent {
  static let name = "waved"
  let user: UserID
  let times: Int
}

private struct Wave: CodableCommand {
  static let name = "wave"
  static let access = Access.users
  let times: [Int]

  func decide(in context: DecisionContext) throws {
    guard !times.isEmpty else { throw Refusal.invalid("no_wave", "Wave at least once.") }
    for count in times { try context.emit(Waved(user: context.user(), times: count)) }
  }
}

/// Keeps a name and an id past the user's erasure.
private struct Leaky: Projection {
  static let name = "leaky"
  static let version = 1
  private var names: Table<UserID, String>
  private var wavers: Table<Int, UserID>

  init(_ tables: inout Tables) {
    names = tables.table("names")
    wavers = tables.table("wavers")
  }

  static func fold(_ on: Folds<Leaky>) {
    on(UserRegistered.self) { view, event, _ in try view.names.put(event.username, at: event.user) }
    on(Waved.self) { view, event, stamp in try view.wavers.put(event.user, at: stamp.position) }
  }
}

/// An embedder's tests pass whenever the kit stays silent, so each of its checks must be able to fail.
@Suite(.timeLimit(.minutes(15))) struct ExpectationTests {
  private let book: TestBook

  init() throws {
    let waving = Feature("waving", commands: [Wave.self], events: [Waved.self], projections: [Leaky.self])
    book = try TestBook(users: "ada", "nevada", features: [waving])
  }

  private func failure(_ check: () throws -> Void) -> String? {
    #expect(throws: UnmetExpectation.self, performing: check)?.description
  }

  @Test func otherEventsAreShownAsADifference() throws {
    let (once, twice) = (Waved(user: "ada", times: 1), Waved(user: "ada", times: 2))
    try book.expect(Wave(times: [1, 2]), as: .user("ada"), emits: once, twice)
    #expect(
      failure { try book.expect(Wave(times: [1, 3]), as: .user("ada"), emits: once, twice) } == """
        Wave was to emit:
            waved {"user":"ada","times":1}
          - waved {"user":"ada","times":2}
        It emitted:
            waved {"user":"ada","times":1}
          + waved {"user":"ada","times":3}
        """)
  }

  @Test func theOrderAndNumberOfEventsCount() {
    let (once, twice) = (Waved(user: "ada", times: 1), Waved(user: "ada", times: 2))
    #expect(failure { try book.expect(Wave(times: [2, 1]), as: .user("ada"), emits: once, twice) } != nil)
    #expect(failure { try book.expect(Wave(times: [1, 1]), as: .user("ada"), emits: once) } != nil)
  }

  @Test func aRefusalMustHaveTheReason() throws {
    try book.expect(Wave(times: []), as: .user("ada"), isRefusedFor: "no_wave")
    #expect(
      failure { try book.expect(Wave(times: [1]), as: .user("ada"), isRefusedFor: "no_wave") }
        == "Wave was to be refused for no_wave, but was accepted.")
    let other = failure { try book.expect(Wave(times: []), as: .user("ada"), isRefusedFor: "tired") }
    #expect(other?.contains("Wave at least once.") == true)
  }

  @Test func whatAFoldKeepsOfAnErasedUserIsFound() throws {
    try book.audit()
    try book.given(Waved(user: "ada", times: 1), Waved(user: "nevada", times: 1))
    try book.send(EraseUser(user: "ada"), as: .operator)
    #expect(failure(book.audit)?.contains("table leaky.names, key ada") == true)
    #expect(
      failure { try book.expectNoRows(of: "ada") }
        == "These rows name user 'ada':\n  table leaky.names, key ada\n  table leaky.wavers, key 3")
    try book.expectNoRows(of: "vada")
  }
}

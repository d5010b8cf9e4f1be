import Tallybook
import TallybookTesting
import Testing

private struct Holding<Value: Codable & Sendable>: CodableEvent {
  static var name: String { "holding" }
  let property: Value
}

private enum Unlisted: String, Codable { case one }
private struct Nest: Codable { let secret: Personal<String> }
private struct Tree: Codable { let branches: [Tree] }

private struct Clashing: CodableCommand {
  static let name = "clashing"
  static let access = Access.anyone
  let id: String

  func decide(in context: DecisionContext) {}
}

private struct Leaky: Projection {
  private struct Tags: Row { var counts: [String: Int] }

  static let name = "leaky"
  static let version = 1
  private var texts: Table<UserID, String>
  private var tags: Table<Int, Tags>

  init(_ tables: inout Tables) {
    texts = tables.table("texts")
    tags = tables.table("tags")
  }

  static func fold(_ on: Folds<Leaky>) {
    on(UserRegistered.self) { view, event, _ in try view.texts.put(event.username, at: event.user) }
    on(Holding<Int>.self) { view, _, _ in try view.tags.put(Tags(counts: ["a": 1]), at: 1) }
  }
}

/// Takes every table that the standard features leave.
private struct Greedy: Projection {
  static let name = "greedy"
  static let version = 1
  private static let count = Catalog(Feature.standard).spareTables
  var all: [Counter<UserID>]

  init(_ tables: inout Tables) { all = (0..<Self.count).map { tables.owned("t\($0)") } }

  static func fold(_ on: Folds<Greedy>) {
    on(UserRegistered.self) { view, event, _ in try view.all[count - 1].add(1, to: event.user) }
  }
}

private struct OneMore: Projection {
  static let name = "one-more"
  static let version = 1
  private var counts: Counter<UserID>

  init(_ tables: inout Tables) { counts = tables.owned("counts") }

  static func fold(_ on: Folds<OneMore>) {}
}

@Suite struct DeclarationTests {
  private static let mistakes: [(Feature, String)] = [
    (Feature("x", events: [Holding<Unlisted>.self]), "Unlisted in property 'property' cannot be used"),
    (Feature("x", events: [Holding<Set<Int>>.self]), "the only collections are arrays"),
    (Feature("x", events: [Holding<Tree>.self]), "it holds itself"),
    (Feature("x", events: [Holding<Nest>.self]), "Personal must be around a whole property"),
    (Feature("x", events: [Holding<[Personal<Int>]>.self]), "Personal must be around a whole property"),
    (Feature("x", events: [Holding<Personal<Int>>.self]), "'owners' must name one or two"),
    (Feature("x", events: [Holding<Int>.self, Holding<Bool>.self]), "Two events are named holding"),
    (Feature("x", commands: [Clashing.self]), "Property 'id' needs another name"),
    (Feature("x", projections: [Leaky.self]), "which no feature lists"),
    (
      Feature("x", projections: [Greedy.self, OneMore.self]),
      "512 tables in all, and a book holds 511 at most"
    ),
  ]

  @Test(arguments: mistakes.indices) func aMistakeIsNamedBeforeAnyStoreIsMade(index: Int) async throws {
    let (feature, words) = Self.mistakes[index]
    let scratch = try TemporaryFolder()
    let error = await #expect(throws: StoreError.self) {
      try await Book.open(at: scratch["store"], features: [feature])
    }
    #expect(error?.description.contains(words) == true, "\(error?.description ?? "")")
    #expect(scratch.folder.entries.isEmpty)
  }

  @Test func theKitsAuditFindsWhatAFoldKeepsOfAnErasedUser() throws {
    let book = try TestBook(
      users: "ada", features: [Feature("x", events: [Holding<Int>.self], projections: [Leaky.self])])
    try book.audit()
    let refusal = #expect(throws: Refusal.self) { try book.given(Holding(property: 1)) }
    #expect(refusal?.message.contains("a row may not hold Dictionary") == true)
    try book.send(EraseUser(user: "ada"), as: .operator)
    let error = #expect(throws: UnmetExpectation.self) { try book.audit() }
    #expect(error?.description.contains("table leaky.texts, key ada") == true)
  }

  @Test func aBookWorksWithAsManyTablesAsItHolds() throws {
    let book = try TestBook(users: "ada", features: [Feature("x", projections: [Greedy.self])])
    #expect(
      try book.store.read(as: Envelope(.operator)) { try $0.view(Greedy.self).all.last?.sum("ada") } == 1)
    try book.store.maintenance.createSnapshot()
    try book.store.maintenance.purge()
    try book.audit()
  }

  @Test func theStandardFeaturesLeaveTheTablesThatTheManualPromises() {
    #expect(Catalog(Feature.standard).spareTables >= 256)
  }
}

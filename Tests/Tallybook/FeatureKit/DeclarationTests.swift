import Tallybook
import TallybookTestSupport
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

private struct Holders: Projection {
  static let name = "holders"
  static let version = 1
  var texts: Table<UserID, String>

  init(_ tables: inout Tables) { texts = tables.table("texts") }

  static func fold(_ on: Folds<Holders>) {
    on(Holding<UserID>.self) { view, event, _ in try view.texts.put("held", at: event.property) }
  }
}

private struct HoldersQuery: CodableQuery {
  static let name = "holders"
  static let access = Access.anyone

  func answer(in context: Context) throws -> Bool { try context.view(Holders.self).texts.contains("ada") }
}

private struct Boxed<Value: Codable>: Row { var property: Value }
private enum Coin: Codable { case heads(times: Int) }

private struct Keeping<Value: TableValue>: Projection {
  static var name: String { "keeping" }
  static var version: Int { 1 }
  let rows: Table<Int, Value>

  init(_ tables: inout Tables) { rows = tables.table("rows") }

  static func fold(_ on: Folds<Self>) {}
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

@Suite(.timeLimit(.minutes(15))) struct DeclarationTests {
  private static let mistakes: [(Feature, String)] = [
    (Feature("x", events: [Holding<Unlisted>.self]), "Unlisted in property 'property' cannot be used"),
    (Feature("x", events: [Holding<Set<Int>>.self]), "the only collections are arrays"),
    (Feature("x", events: [Holding<Tree>.self]), "it holds itself"),
    (Feature("x", events: [Holding<Nest>.self]), "Personal must be around a whole property"),
    (Feature("x", events: [Holding<[Personal<Int>]>.self]), "Personal must be around a whole property"),
    (Feature("x", events: [Holding<Personal<Int>>.self]), "'owners' must name one or two"),
    (Feature("x", events: [Holding<Int>.self, Holding<Bool>.self]), "Two events are named holding"),
    (Feature("x", commands: [Clashing.self]), "Property 'id' needs another name"),
    (Feature("x", projections: [Holders.self]), "which no feature lists"),
    (
      Feature("x", projections: [Keeping<Boxed<[String: Int]>>.self]),
      "A row cannot hold Dictionary<String, Int>"
    ),
    (Feature("x", projections: [Keeping<Boxed<[Boxed<Set<Int>?>]>>.self]), "in property 'property.property'"),
    (
      Feature("x", projections: [Keeping<Boxed<Coin>>.self]),
      "A row cannot hold Coin, since an enum needs raw values"
    ),
    (
      Feature("x", projections: [Greedy.self, OneMore.self]),
      "576 tables in all, and a book holds 575 at most"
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

  @Test func aRowMayHoldItselfAndAnEnumThatListsNoCases() throws {
    #expect(try Boxed<Tree>.layout().contains("branches"))
    #expect(try Boxed<Boxed<Unlisted>>.layout().hasSuffix("property:Unlisted))"))
  }

  @Test func aProjectionThatNoFeatureListsIsNamedWhereItIsRead() throws {
    let book = try TestBook(features: [Feature("x", queries: [HoldersQuery.self])])
    let refusal = #expect(throws: Refusal.self) { try book.query(HoldersQuery()) }
    #expect(refusal?.message.hasPrefix("Holders is in no feature of this book.") == true)
  }

  @Test func aBookWorksWithAsManyTablesAsItHolds() throws {
    let book = try TestBook(users: "ada", features: [Feature("x", projections: [Greedy.self])])
    #expect(
      try book.store.read(as: Envelope(.operator)) { try $0.view(Greedy.self).all.last?.sum("ada") } == 1)
    try book.store.maintenance.createSnapshot()
    try book.store.maintenance.purge()
    try book.audit()
  }

  /// Probing their rows would add a tenth of a second to every start.
  @Test func theStandardProjectionsGoByTheirVersionsAlone() {
    #expect(Catalog(Feature.standard).projections.filter { $0.layout != nil }.map(\.name) == [])
  }

  @Test func theStandardFeaturesLeaveTheTablesThatTheManualPromises() {
    #expect(Catalog(Feature.standard).spareTables >= 256)
  }
}

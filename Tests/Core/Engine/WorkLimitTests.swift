import TallybookCore
import TallybookCoreTestSupport
import Testing

private struct Filled: CodableEvent {
  static let name = "cells.filled"

  let user: UserID
  let rows: Int
  let width: Int
  /// Whether its fold ignores errors, as a careless one might.
  let isCareless: Bool
}

private struct Cells: Projection {
  static let name = "cells"
  static let version = 1

  var cells: Table<Pair<UserID, Int>, String>

  init(_ tables: inout Tables) { cells = tables.owned("cells") }

  static func fold(_ on: Folds<Cells>) {
    on(Filled.self) { view, event, _ in
      let text = String(repeating: "x", count: event.width)
      do {
        for row in 0..<event.rows { try view.cells.put(text, at: Pair(event.user, row)) }
      } catch  where event.isCareless {}
    }
  }
}

private struct Fill: CodableCommand {
  static let name = "cells.fill"
  static let access = Access.users

  let rows: Int
  var width = 1
  var isCareless = false
  var lifts = false

  func decide(in context: DecisionContext) throws {
    if lifts { context.liftWorkLimit() }
    try context.emit(
      Filled(user: context.caller.user ?? "ada", rows: rows, width: width, isCareless: isCareless))
  }
}

private struct TrustedFill: CodableCommand {
  static let name = "cells.fill-all"
  static let access = Access.users.trusted

  let width: Int

  func decide(in context: DecisionContext) throws { try Fill(rows: 40, width: width).decide(in: context) }
}

private struct Walk: CodableQuery {
  static let name = "cells-walk"
  static let access = Access.users

  let rows: Int
  var isCareless = false

  func answer(in context: Context) throws -> Bool {
    do { try context.view(Cells.self).cells.countWork(items: rows) } catch  where isCareless {}
    return true
  }
}

@Suite(.timeLimit(.minutes(15))) struct WorkLimitTests {
  private static let mebibyte = 1 << 20

  private let book: TestBook
  private let ada = Caller.user("ada")

  init() throws {
    let feature = Feature(
      "cells", commands: [Fill.self, TrustedFill.self], queries: [Walk.self], events: [Filled.self],
      projections: [Cells.self])
    book = try TestBook(users: "ada", features: [feature])
  }

  @Test(arguments: [false, true])
  func aCommandPastALimitIsTakenBackWhole(isCareless: Bool) throws {
    for var command in [Fill(rows: 250_001), Fill(rows: 33, width: Self.mebibyte)] {
      command.isCareless = isCareless
      try book.expect(command, as: ada, isRefusedFor: "too_much_work")
    }
    try book.send(Fill(rows: 31, width: Self.mebibyte), as: ada)
    #expect(try book.events(ofType: Filled.name).count == 1)
    try book.audit()
  }

  @Test func commandsSentTogetherShareTheLimit() async throws {
    let half = Fill(rows: 17, width: Self.mebibyte)
    let refusal = await #expect(throws: Refusal.self) {
      try await Book(book.store).send(together: (half, as: ada), (half, as: ada))
    }
    #expect(refusal?.reason == "too_much_work")
    for _ in 0..<2 { try book.send(half, as: ada) }
  }

  @Test(arguments: [false, true]) func aMembersQueryHasALimitOfItsOwn(isCareless: Bool) throws {
    let tooLong = Walk(rows: 2_000_001, isCareless: isCareless)
    #expect(#expect(throws: Refusal.self) { try book.query(tooLong, as: ada) }?.reason == "too_much_work")
    #expect(try book.query(tooLong, as: .operator))
    for _ in 0..<2 { #expect(try book.query(Walk(rows: 1_900_000), as: ada)) }
  }

  @Test func theOperatorAndTrustedCommandsHaveNoLimit() throws {
    try book.send(Fill(rows: 40, width: Self.mebibyte), as: .operator)
    try book.send(TrustedFill(width: Self.mebibyte), as: ada)
  }

  @Test func whatWasAcceptedIsReplayedAndErased() throws {
    try book.send(Fill(rows: 40, width: Self.mebibyte, lifts: true), as: ada)
    try book.expect(Fill(rows: 40, width: Self.mebibyte), as: ada, isRefusedFor: "too_much_work")
    try book.audit()
    try book.send(ForgetUser(user: "ada"), as: .operator)
    try book.audit()
  }
}

import Tallybook
import TallybookTestSupport
import Testing

/// Asks every query of the catalog, with every combination of values that could lead to Ada, and looks for the
/// markers that stage.txt put into her fields. A new query is covered without a word here.
@Suite struct MarkerTests {
  private let book: TestBook
  private let stage: String

  init() throws {
    book = try TestBook()
    stage = try #require(Folder.repository["Tests/Features/Privacy"].text(of: "stage.txt"))
    try #require(book.failures(in: stage) == [])
  }

  @Test(arguments: [
    (Caller.user("stranger"), ["private", "54321", "54.321"]),
    (.user("blocked"), ["private", "54321", "54.321", "shared"]),
    (.user("banned"), ["private", "54321", "54.321", "shared", "Ada"]),
    (.display(of: "public", results: true), ["private", "54321", "54.321"]),
    (.anonymous, ["private", "54321", "54.321", "shared", "Ada"]),
  ])
  func noQueryShowsAMarker(to caller: Caller, markers: [String]) throws {
    let leaks = try answers(for: caller).filter { answer in markers.contains { answer.result.contains($0) } }
    #expect(leaks.prefix(3).map { "\($0.request) gives \($0.result)" } == [])
  }

  /// Shows that the questions reach every marker, for a caller who may read it.
  @Test func sheAndTheOperatorFindThemAll() throws {
    let found = try (answers(for: .user("ada")) + answers(for: .operator)).map(\.result)
    let markers = stage.matches(of: /(private|shared)-[a-z-]+/).map { String($0.0) } + ["54321", "54.321"]
    #expect(markers.filter { marker in !found.contains { $0.contains(marker) } } == [])
  }

  private func answers(for caller: Caller) throws -> [(request: JSON, result: String)] {
    let catalog = book.store.catalog
    let lines = catalog.queries.flatMap { name, query in
      query.schema.combinations.map { JSON.object([JSON.Member("query", .string(name))] + $0) }
    }
    let replies = book.store.perform(try lines.map { try Request(line: $0, from: caller, catalog: catalog) })
    return try zip(lines, replies).compactMap { line, reply in
      try (try? reply.get()).map { (line, try $0.resultJSON().description) }
    }
  }
}

extension Schema {
  /// Every way to fill the fields. An optional one is also left out.
  fileprivate var combinations: [[JSON.Member]] {
    fields.reduce([[]]) { partial, field in
      let choices = field.probes.map { [JSON.Member(field.name, $0)] } + (field.isRequired ? [] : [[]])
      precondition(!choices.isEmpty, "Give the marker test a value for field '\(field.name)' of \(name).")
      return partial.flatMap { members in choices.map { members + $0 } }
    }
  }
}

extension Field {
  /// The values worth trying. Where any would do as well as none, an optional field gets none.
  fileprivate var probes: [JSON] {
    switch shape {
    case .boolean: [true]
    case .id(of: "user"): ["ada", "pal"]
    case .id: ["hers", "public"]
    case .choice(let names): names.map(JSON.string)
    case .formatted(let examples, _) where name != "after":
      examples.flatMap { example -> [JSON] in
        guard case (let kind, _?) = example.kindAndID, kind.first?.isLetter == true else {
          return [.string(example)]
        }
        return ["ada", "hers", "public"].map { .string("\(kind):\($0)") }
      }
    case .date: isRequired ? ["2026-06-01"] : []
    case .time: isRequired ? ["2026-06-01T12:00:00Z"] : []
    case .text: isRequired ? ["a"] : []
    case .integer, .amount, .number: isRequired ? [1] : []
    case .formatted, .list, .map, .record: []
    }
  }
}

import Foundation
import Tallybook
import TallybookSimulation
import TallybookTestSupport
import Testing

/// Emits any event, for those that random commands do not reach.
private struct Inject: Decidable {
  typealias Result = Void
  static let schema = Schema("inject", "", [])
  static let access = Access.operator

  var event: (any BookEvent)?

  func write(cbor writer: inout ByteWriter) { writer.writeHead(.map, 0) }
  func decide(in context: DecisionContext) throws { if let event { try context.emit(event) } }
}

extension Inject {
  init(cbor reader: inout ByteReader) {}
}

@Suite struct ErasureTests {
  private let victim: UserID = "user1"

  private func markers(in text: String) -> Set<String> {
    Set(text.matches(of: /marker\d+x/).map { String($0.output) })
  }

  private func markers(in folder: Folder) -> Set<String> {
    var found = Set<String>()
    for path in folder.files(holding: "marker") {
      let pieces = (FileManager.default.contents(atPath: path) ?? Data()).split { !(48...122).contains($0) }
      for piece in pieces
      where piece.count >= 8 && piece.contains(UInt8(ascii: "k")) && piece.contains(UInt8(ascii: "x")) {
        // A page's free space may hold the start of somebody else's marker, which must not pass for a shorter one.
        for rest in String(decoding: piece, as: UTF8.self).components(separatedBy: "marker").dropFirst()
        where rest.drop(while: \.isNumber).hasPrefix("x") {
          found.insert("marker" + rest.prefix(while: \.isNumber) + "x")
        }
      }
    }
    return found
  }

  private func text(of store: Store) throws -> String {
    var text = ""
    try store.history.list(from: 1, through: .max, filter: EventFilter()) { text += $0.json.description }
    return text
  }

  @Test func noPersonalFieldOfAnyFeatureOutlastsAnErasureAndAPurge() throws {
    let book = try TestBook()
    var requests = try RandomRequests(book, seed: 9)
    // Injected, these two could land in the news or on another's post, where no command puts anything personal.
    let image = "https://example.org/marker90003x"
    try book.send(
      PublishPost(
        post: "own", feed: .user(victim), text: "marker90001x", title: "marker90002x", image: image),
      as: .user(victim))
    try book.send(EditPost(post: "own", text: "marker90004x"), as: .user(victim))
    try book.send(AddComment(comment: "own", post: "own", text: "marker90006x"), as: .user(victim))
    try book.send(EditComment(comment: "own", text: "marker90007x"), as: .user(victim))
    try book.send(AddFocusTask(task: "own", title: "marker90005x", list: .todo), as: .user(victim))
    try book.send(MoveFocusTask(task: "own", list: .inventory), as: .user(victim))
    for _ in 0..<25 { requests.send(100, to: book) }
    // What the commands have not reached is put into the log directly. Some events need others first.
    var lacking = book.store.catalog.vocabularies.flatMap(\.events).filter { $0.schema.hasPersonalFields }
    for _ in 0..<5 {
      let own = try book.events().filter { $0.owners.first == victim }
      lacking.removeAll { type in own.contains { $0.type == type.schema.name } }
      for type in lacking {
        for _ in 0..<30 {
          let plan = book.store.catalog.event(named: type.schema.name, version: type.version)
          let event = try type.schema.validated(requests.event(type.schema, of: victim, after: own))
            .withUnsafeBytes { try plan?.decode($0) }
          if case .success = try book.store.perform([Request(Inject(event: event), Envelope(.operator))])[0] {
            break
          }
        }
      }
    }
    #expect(lacking.map { $0.schema.name } == [])

    let events = try book.events()
    let others = markers(in: events.filter { !$0.owners.contains(victim) }.map(\.data.description).joined())
    let personal = markers(in: events.filter { $0.owners.contains(victim) }.map(\.data.description).joined())
      .subtracting(others)
    try book.store.maintenance.createSnapshot()
    try book.store.backUp(to: book.scratch["backup"])
    #expect(personal.count > 20)
    #expect(markers(in: book.store.folder["log"]).isDisjoint(with: personal))
    #expect(!markers(in: book.store.folder).isDisjoint(with: personal))

    try book.send(EraseUser(user: victim), as: .operator)
    #expect(markers(in: try text(of: book.store)).intersection(personal) == [])
    try book.store.maintenance.purge()
    #expect(markers(in: book.store.folder).intersection(personal) == [])
    #expect(book.store.snapshots.all.count == 1)

    _ = try Store.restore(
      book.scratch["backup"], at: book.scratch["restored"], erasures: book.store.erasures(),
      features: Feature.standard)
    #expect(markers(in: book.scratch.folder["restored"]).intersection(personal) == [])
    #expect(
      markers(in: try text(of: Store(at: book.scratch["restored"], features: Feature.standard))).intersection(
        personal) == [])
  }
}

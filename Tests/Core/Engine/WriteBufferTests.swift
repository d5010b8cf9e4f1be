import TallybookCore
import TallybookCoreTestSupport
import Testing

@Test(.timeLimit(.minutes(15))) func aLongStreamReadsItsOwnRowsWhileTheyAreOnTheirWayToTheViews() throws {
  let book = try TestBook()
  for round in 0..<60 {
    if round.isMultiple(of: 7) { try book.store.views.flush() }
    let titled = WriteNote(title: "\(round)", text: "First")
    let repeated = WriteNote(title: "\(max(0, round - 3))", text: "Again")
    let others: [any Sendable] = (0..<20).map { WriteNote(text: "\($0)") }
    let messages: [any Sendable] = [titled, repeated, NotesQuery()] + others
    let requests = try messages.map { try book.store.catalog.request($0, Envelope(.operator)) }
    let replies = book.store.perform(requests).map { $0.json() }
    #expect(replies[0]["ok"] == true && replies[1]["error"]?["code"] == "conflict")
    #expect(replies[2]["result"]?["value"]?.elements?.count == 21 * round + 1)
  }
  #expect(try book.store.audit.replay().isEmpty)
}

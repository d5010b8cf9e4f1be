import Foundation
import TallybookCore
import TallybookCoreTestSupport
import Testing

@testable import TallybookEngine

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

@Test(.timeLimit(.minutes(15))) func theLastFlushForetellsThePagesOfTheNext() throws {
  let book = try TestBook()
  let store = book.store
  let generation = try Generation.create(
    in: book.scratch.folder["views"], storeID: store.log.storeID, catalog: store.catalog)
  let buffer = try ViewBuffer(generation, events: store.events, lock: File(book.scratch["lock"], .create))
  var random = SeededRandom(seed: 1)
  func fold(notes count: Int) throws {
    let notes = (0..<count).map { _ in
      WriteNote(title: "\(random.int(0 ... .max))" + String(repeating: "x", count: 400), text: "")
    }
    let requests = try notes.map { try store.catalog.request($0, Envelope(.operator)) }
    for reply in store.perform(requests) { _ = try reply.get() }
    try buffer.fold(through: store.log.settledHead().mark)
  }
  for count in [5000, 100] {
    try fold(notes: count)
    try buffer.flushAll()
  }

  // Nearly every title falls on a page of its own, and the pages above those add fewer than as many again.
  let page = Int(getpagesize())
  try fold(notes: 50)
  #expect(!buffer.wouldReplace(moreThan: 160 * page))
  try fold(notes: 150)
  #expect(buffer.wouldReplace(moreThan: 160 * page))
  try fold(notes: 2000)
  #expect(!buffer.wouldReplace(moreThan: 1000 * page), "The last flush is too small to tell.")
}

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
  let (store, buffer) = (book.store, try book.separateBuffer())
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

@Test(.timeLimit(.minutes(15))) func aReadThatSpansAFlushIsNotKeptOpen() throws {
  let book = try TestBook()
  let buffer = try book.separateBuffer()
  let generation = buffer.generation
  try book.send(WriteNote(text: "First"), as: .operator)
  try buffer.fold(through: book.store.log.settledHead().mark)

  let spanning = try generation.begin()
  try buffer.flushAll()
  generation.readers.put(spanning)
  #expect(generation.readers.take() == nil)
  generation.readers.put(try generation.begin())
  #expect(generation.readers.take() != nil)
}

extension TestBook {
  /// A buffer over empty views of its own, which flushes as the live views do, but never by a timer.
  fileprivate func separateBuffer() throws -> ViewBuffer {
    let generation = try Generation.create(
      in: scratch.folder["views"], storeID: store.log.storeID, catalog: store.catalog)
    return try ViewBuffer(generation, events: store.events, lock: File(scratch["lock"], .create))
  }
}

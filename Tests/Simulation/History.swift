import Tallybook
import TallybookLog

/// What makes up the commands of a history.
protocol Storyline: AnyObject {
  init(_ book: SimulatedBook, seed: UInt64) throws

  /// Sends a command or a few.
  func advance() throws
  /// Queries whose answers are not known, but must outlast an upheaval.
  func probes() -> [JSON]
  /// Throws unless the book answers as is known.
  func compare() throws
  /// Gives the way back to the present state, less the users who are erased by then.
  func bookmark() -> () throws -> Void
}

/// One store's life, which its seed decides: rounds of commands and retries, each ended by an upheaval.
package final class History {
  private let book: SimulatedBook
  private let story: any Storyline
  private var bookmarks: [SimulatedBook.Bookmark] = []
  /// How many of the bookmarks the backup holds, if there is one.
  private var backedUp: Int?

  /// Three seeds in four follow the model, and the fourth draws on the schemas.
  package static func run(seed: UInt64, options: SimulationOptions = SimulationOptions()) throws
    -> SimulationTally
  {
    try PasswordHash.$cost.withValue(.forTests) {
      let book = try SimulatedBook(seed: ~seed, options: options)
      let storyline: any Storyline.Type = seed.isMultiple(of: 4) ? SchemaWalk.self : Simulation.self
      try History(book, storyline.init(book, seed: seed)).run()
      return book.tally
    }
  }

  private init(_ book: SimulatedBook, _ story: any Storyline) { (self.book, self.story) = (book, story) }

  private var backup: Folder { book.scratch.folder["backup"] }

  private func run() throws {
    defer { for store in book.stores { store.close() } }
    for upheaval in Upheaval.allCases.shuffled(using: &book.random) {
      for _ in 1...book.options.stepsPerRound {
        try story.advance()
        if book.random.chance(10) { try book.retry() }
      }
      try book.flush()
      bookmarks.append(.init(position: book.position, ledger: book.ledger.count, rewind: story.bookmark()))
      book.options.trace?("# \(upheaval)")
      try undergo(upheaval)
      book.tally.upheavals[upheaval, default: 0] += 1
      try book.checkErasures()
      try story.compare()
    }
    try book.audit()
    book.tally.erasures = book.erased.count
  }

  private func undergo(_ upheaval: Upheaval) throws {
    // A restore ends mailed tokens and screens.
    let probes = story.probes().filter {
      upheaval != .restore || !["outbox", "displays"].contains($0["query"])
    }
    var wanted = answers(to: probes, from: book.store.perform)
    var handovers = Handovers()
    switch upheaval {
    case .restart: try book.restart()
    case .crash: try book.restart(closing: false)
    case .lostViews: try book.restart { try book.folder["views"].remove() }
    case .snapshot:
      try ensure(book.store.maintenance.createSnapshot(), is: book.position, "the snapshot's position")
    case .rebuild: try book.store.maintenance.rebuild()
    case .partialRebuild:
      let names = try book.store.status()["projections"]?.elements?.compactMap { $0["name"]?.string } ?? []
      try book.store.maintenance.rebuild(Array(names.shuffled(using: &book.random).prefix(3)))
    case .purge:
      try Purger(book.store).purge()
      try book.checkNoFileNamesTheErased()
      if backedUp != nil { try book.checkErasuresHaveReached(backup) }
    case .backup: try backUp()
    case .restore:
      // Whatever is wrong in the store that is left behind would go unseen.
      try book.audit()
      let count = try backedUp ?? backUp()
      let kept = book.random.chance(60) ? count : book.random.int(max(1, count - 2)...count)
      let bookmark = bookmarks[kept - 1]
      if !probes.isEmpty {
        wanted = answers(
          to: probes, from: try PastBook(of: book.store, at: .position(bookmark.position)).perform)
      }
      if try book.restore(backup, to: bookmark, isItsEnd: kept == count) > 0 {
        handovers = try Handovers(in: book.store, after: bookmark.position)
        book.options.trace?("# \(handovers)")
      }
      try book.checkNoFileNamesTheErased()
      try bookmark.rewind()
    }
    for (probe, (found, wanted)) in zip(probes, zip(answers(to: probes, from: book.store.perform), wanted)) {
      let comparable = handovers.comparable(found, wanted, for: probe)
      try ensure(comparable.found, is: comparable.wanted, "\(probe) after \(upheaval)")
      try ensure(found != "unavailable", "The store fails at \(probe)")
    }
  }

  @discardableResult
  private func backUp() throws -> Int {
    try backup.remove()
    try ensure(book.store.backUp(to: backup.path), is: book.position, "the backup's position")
    backedUp = bookmarks.count
    return bookmarks.count
  }

  private func answers(to probes: [JSON], from perform: Perform) -> [JSON] {
    book.store.catalog.replies(to: probes, from: perform).map { $0.json() }.map {
      $0["result"] ?? $0["error"]?["code"] ?? .null
    }
  }
}

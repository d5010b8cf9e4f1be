import Synchronization
import Tallybook
import TallybookTestSupport

/// A real store under seeded treatment, which holds every reply to what has been acknowledged before.
///
/// Commands wait in batches of random size, and go through either of two openings of the store, as they would
/// from two processes. Some batches have a reader beside them, in either opening.
final class SimulatedBook {
  enum Expectation {
    case acceptance
    case refusal(Refusal.Code)
    /// Anything but a failure of the store.
    case decision
    case repetition(of: Sent, isAltered: Bool)
  }

  /// A command, and what came of it if it was accepted.
  final class Sent {
    let line: JSON
    let expectation: Expectation
    fileprivate(set) var outcome: Outcome?

    init(_ line: JSON, _ expectation: Expectation) { (self.line, self.expectation) = (line, expectation) }
  }

  /// What the store asks and tells its host, from any thread.
  private final class Host: Sendable {
    let now = Mutex(time("2026-06-01T12:00:00Z"))
    let warnings = Mutex<[String]>([])
  }

  let scratch: TemporaryFolder
  let options: SimulationOptions
  var random: SeededRandom
  var tally = SimulationTally()
  var folder: Folder
  var stores: [Store] = []
  /// Where the log must end, by the replies so far.
  var position = 0
  /// The commands with an id that were accepted, or may yet be.
  var ledger: [Sent] = []
  /// With the name that each had last.
  var erased: [(user: UserID, username: String)] = []
  private var waiting: [Sent] = []
  private var batchSize = 1
  private var lastID = 0
  private let host = Host()

  init(seed: UInt64, options: SimulationOptions) throws {
    self.options = options
    random = SeededRandom(seed: seed)
    scratch = try TemporaryFolder()
    folder = scratch.folder["store"]
    try Store.create(at: folder.path)
    try open()
  }

  var store: Store { stores[0] }

  var now: Timestamp {
    get { host.now.withLock { $0 } }
    set { host.now.withLock { $0 = newValue } }
  }

  func open() throws {
    stores = try (0..<2).map { [host] _ in
      try Store(
        at: folder.path, features: Feature.standard, clock: { host.now.withLock { $0 } },
        warn: { warning in host.warnings.withLock { $0.append(warning) } })
    }
  }

  /// Sends a command as a line, sooner or later. Its reply is checked then.
  @discardableResult
  func send(
    _ command: some BookCommand, as caller: Caller, at time: Timestamp? = nil,
    expecting expectation: Expectation
  ) throws -> Sent {
    let head = JSON(present: [
      "command": .string(type(of: command).messageCodec.schema.name),
      "actor": caller.user.map { .string($0.rawValue) },
      "at": .string((time ?? now).description),
    ])
    return try send(
      .object([head, command.fieldsAsJSON()].flatMap { $0.members ?? [] }), expecting: expectation)
  }

  @discardableResult
  func send(_ line: JSON, expecting expectation: Expectation) throws -> Sent {
    lastID += 1
    let sent = Sent(random.chance(85) ? line.with("id", "c\(lastID)") : line, expectation)
    if case .refusal = expectation {} else if sent.line["id"] != nil { ledger.append(sent) }
    try enqueue(sent)
    return sent
  }

  func enqueue(_ sent: Sent) throws {
    waiting.append(sent)
    if waiting.count >= batchSize { try flush() }
  }

  /// Runs the commands that wait.
  func flush() throws {
    guard !waiting.isEmpty else { return }
    let batch = waiting
    waiting = []
    batchSize = random.pick([1, 1, 2, 5, 20, 100])
    if random.chance(20) { stores.reverse() }
    if random.chance(20) { try store.views.flush() }
    for (sent, reply) in zip(batch, try replies(to: batch.map(\.line))) {
      options.trace?("\(sent.line) => \(reply.json())")
      try check(reply, to: sent)
    }
    try ensure(store.position, is: position, "the log's length")
    try ensure(host.warnings.withLock { $0 }, is: [], "the store's warnings")
  }

  func query<Query: BookQuery>(_ query: Query, as caller: Caller = .operator) throws -> Query.Result {
    try flush()
    let outcome = try stores[random.int(0...1)].perform(query, Envelope(caller))
    try ensure(outcome.position, is: position, "the position that \(query) saw")
    return try outcome.typed()
  }

  /// The code with which a query is refused; nil if it is not.
  func refusal(_ query: some Answerable, as caller: Caller = .operator) throws -> Refusal.Code? {
    try flush()
    do { _ = try self.query(query, as: caller) } catch let refusal as Refusal { return refusal.code }
    return nil
  }

  private func replies(to lines: [JSON]) throws -> [Reply] {
    guard random.chance(25) else {
      return try options.fault.replies(to: lines, in: store, at: position, from: store.perform)
    }
    var requests = RandomRequests(store.catalog, seed: random.next(), now: now)
    let queries = (1...8).map { _ in requests.asking(about: random.pick(lines)) }
    let reader = ConcurrentReader(
      of: random.pick(stores), at: position, asking: queries, fault: options.fault)
    let replies = try options.fault.replies(to: lines, in: store, at: position) {
      reader.perform($0, in: store, groupLimit: random.pick([1, 3, 1000]))
    }
    tally.concurrentReads += try reader.check()
    return replies
  }

  private func check(_ reply: Reply, to sent: Sent) throws {
    tally.commands += 1
    let code: Refusal.Code? = if case .failure(let refusal) = reply { refusal.code } else { nil }
    var exchange: String { "\(sent.line) => \(reply.json())" }
    switch sent.expectation {
    case .acceptance: try ensure(code, is: nil, exchange)
    case .refusal(let wanted): try ensure(code, is: wanted, exchange)
    case .repetition(let first, let isAltered) where first.outcome != nil:
      return try checkRepetition(reply, of: first, isAltered: isAltered)
    // A refused command has left no trace, so its id is free, and an earlier repetition may have taken it.
    case .repetition: if code == .idReused || (try? reply.get().isDuplicate) == true { return }
    case .decision: break
    }
    try ensure(code != .unavailable && code != .idReused, exchange)
    guard case .success(let outcome) = reply else { return }
    position += outcome.events
    try ensure(!outcome.isDuplicate && outcome.position == position, "At position \(position), \(exchange)")
    sent.outcome = outcome
    tally.accepted[sent.line["command"]?.string ?? "", default: 0] += 1
  }
}

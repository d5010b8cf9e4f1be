import Synchronization
import TallybookLog

/// A query's answer at one position, which any number of viewers may hold.
package final class SharedAnswer: Sendable {
  package let outcome: Outcome
  /// Tells it from other results, whatever their positions.
  package let digest: Digest
  private let rendered = Mutex<[UInt8]?>(nil)

  fileprivate init(_ result: some SchemaValue, at position: Int) {
    outcome = Outcome(position: position, isDuplicate: false, events: 0, result: result)
    digest = Digest(of: result.cbor)
  }

  /// The result line, which is rendered once.
  package var line: [UInt8] {
    rendered.withLock { rendered in
      let line = rendered ?? ByteWriter.collect { Reply.success(outcome).write(to: &$0) }
      rendered = line
      return line
    }
  }
}

/// Answers viewers at one position and one moment. Each is authorized on their own, and a query is run once for
/// all those about whom it would learn the same facts.
struct Round {
  /// An answer with the facts that it rests on. Whoever differs in one goes on to the fork for that difference.
  private final class Variant {
    struct Difference: Hashable {
      let fact: Int
      let value: AnyHashable
    }

    let answer: SharedAnswer
    let facts: Facts
    var forks: [Difference: Variant] = [:]

    init(_ answer: SharedAnswer, _ facts: Facts) { (self.answer, self.facts) = (answer, facts) }

    func difference(for context: Context) throws -> Difference? {
      for (index, fact) in facts.learnt.enumerated() {
        let value = try fact.ask(context)
        if value != fact.value { return Difference(fact: index, value: value) }
      }
      return nil
    }
  }

  /// How many times a query was run.
  private(set) var runs = 0
  private let reading: Reading
  private let doorway: Context
  private var variants: [Digest: Variant] = [:]

  init(_ reading: Reading) {
    self.reading = reading
    doorway = reading.context(for: Envelope(.anonymous))
  }

  var position: Int { reading.position }

  func caller(of viewer: Viewer) throws -> Caller { try viewer.identify?(doorway) ?? viewer.envelope.caller }

  mutating func answer(_ viewer: Viewer) throws -> (answer: SharedAnswer, followsClock: Bool) {
    var envelope = viewer.envelope
    envelope.caller = try caller(of: viewer)
    try envelope.checkTime(clock: reading.clock)
    let context = reading.context(for: envelope)
    let own = Facts()
    context.facts = own
    try viewer.query.plan.checkAccess(in: context)
    let variant = try variant(of: viewer, in: context)
    return (variant.answer, own.hasReadClock || variant.facts.hasReadClock)
  }

  private mutating func variant(of viewer: Viewer, in context: Context) throws -> Variant {
    guard var variant = variants[viewer.subject] else {
      let first = try run(viewer.query, in: context)
      variants[viewer.subject] = first
      return first
    }
    while true {
      let difference: Variant.Difference?
      do { difference = try variant.difference(for: context) } catch {
        // What a failure means is for the query to say.
        return try run(viewer.query, in: context)
      }
      guard let difference else { return variant }
      guard let fork = variant.forks[difference] else {
        let fork = try run(viewer.query, in: context)
        variant.forks[difference] = fork
        return fork
      }
      variant = fork
    }
  }

  private mutating func run(_ query: BoundQuery, in context: Context) throws -> Variant {
    runs += 1
    let facts = Facts()
    facts.isRecording = true
    context.facts = facts
    return Variant(SharedAnswer(try query.answer(context), at: position), facts)
  }
}

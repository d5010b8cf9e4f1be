import Synchronization
import TallybookLog

/// Caches query answers at one position. Each caller is authorized separately, and callers share an answer if they
/// agree in every fact that the query read about its caller.
final class AnswerCache: Sendable {
  /// An answer with the facts that it depends on. Sendable because the facts no longer change.
  private final class Variant: @unchecked Sendable {
    let answer: SharedAnswer
    let facts: Facts

    init(_ answer: SharedAnswer, _ facts: Facts) { (self.answer, self.facts) = (answer, facts) }

    /// The cache key to try next if this caller differs in a fact; nil if the answer applies to this caller too.
    func fork(for context: Context) throws -> Key? {
      for (index, fact) in facts.learnt.enumerated() {
        let value = try fact.ask(context)
        if value != fact.value { return .fork(of: ObjectIdentifier(self), fact: index, value: value) }
      }
      return nil
    }
  }

  /// Sendable because a fact's value is only compared.
  private enum Key: Hashable, @unchecked Sendable {
    case subject(Digest)
    case fork(of: ObjectIdentifier, fact: Int, value: AnyHashable)
  }

  let position: Int
  /// Whether all callers of this cache have the same clock reading, and so can share an answer that depends
  /// on the clock.
  private let isAtOneMoment: Bool
  private let variants = Locked<[Key: Variant]>([:])
  private let runCount = Atomic(0)

  init(at position: Int, isAtOneMoment: Bool) {
    self.position = position
    self.isAtOneMoment = isAtOneMoment
  }

  /// How many times a query was run.
  var runs: Int { runCount.load(ordering: .relaxed) }

  /// - Parameter subject: A digest that is equal for all callers who ask the same query.
  func answer(_ query: BoundQuery, about subject: Digest, in context: Context) throws -> (
    answer: SharedAnswer, followsClock: Bool
  ) {
    let own = Facts()
    context.facts = own
    try query.plan.checkAccess(in: context)
    var key: Key? = .subject(subject)
    while let variant = variants.withLock({ variants in key.flatMap { variants[$0] } }) {
      do {
        guard let fork = try variant.fork(for: context) else {
          return (variant.answer, own.hasReadClock || variant.facts.hasReadClock)
        }
        key = fork
      } catch {
        // Bypass the cache, and let the query itself handle the error.
        key = nil
      }
    }

    runCount.add(1, ordering: .relaxed)
    let facts = Facts()
    facts.isRecording = true
    context.facts = facts
    let variant = Variant(SharedAnswer(try query.answer(context), at: position), facts)
    if let key, isAtOneMoment || !facts.hasReadClock, context.views.transaction.damage == nil {
      // A variant is never replaced, since the cache keys that `fork` returns contain the variant's address.
      variants.withLock { if $0[key] == nil { $0[key] = variant } }
    }
    return (variant.answer, own.hasReadClock || facts.hasReadClock)
  }
}

extension Request {
  /// The query, and a digest that is equal for all callers who ask the same query. Nil for a command.
  var querySubject: (query: BoundQuery, subject: Digest)? {
    guard case .query(let query, let content) = body else { return nil }
    return (query, Digest(of: content))
  }
}

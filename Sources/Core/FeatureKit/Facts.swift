/// Everything that one run of a query has learned about its caller, and whether the query has read the clock.
///
/// If two callers ask the same query of the same views at the same moment, only these facts can make their
/// answers differ. So callers with equal facts can share an answer.
package final class Facts {
  package struct Fact {
    package let ask: (Context) throws -> AnyHashable
    package let value: AnyHashable
  }

  package private(set) var learnt: [Fact] = []
  package var hasReadClock = false
  /// False while a fact is being computed, and permanently once the query has read its caller's identity.
  package var isRecording = false

  package init() {}

  /// The caller's identity determines every other fact.
  func learnIdentity(_ caller: Caller) {
    guard isRecording else { return }
    learnt.append(Fact(ask: { $0.caller }, value: caller))
    isRecording = false
  }

  fileprivate func learn(_ fact: Fact) {
    learnt.append(fact)
    isRecording = true
  }
}

extension Context {
  /// Finds out something about the caller, such as whether they are staff.
  ///
  /// If a query reads `caller` only inside this closure, observers with equal facts share its answer. A query
  /// that reads `caller` elsewhere is still correct, but runs once for each observer.
  public final func fact<Value: Hashable>(_ ask: @escaping @Sendable (Context) throws -> Value) throws
    -> Value
  {
    guard let facts, facts.isRecording else { return try ask(self) }
    facts.isRecording = false
    do {
      let value = try ask(self)
      facts.learn(Facts.Fact(ask: { try ask($0) }, value: value))
      return value
    } catch {
      // The query may catch the error, and learn anything about the caller from it.
      facts.isRecording = true
      facts.learnIdentity(requester)
      throw error
    }
  }
}

import TallybookLog

/// What a command decides in. It changes things only by emitting events.
public final class DecisionContext: Context {
  /// The outcome of the command's `preparation`.
  package let prepared: (any Sendable)?
  /// The clock, whatever `at` the command names. What expires goes by this.
  public let recordedAt: Timestamp
  private let group: CommitGroup

  init(_ request: Request, in group: CommitGroup) {
    prepared = request.prepared
    recordedAt = group.recordedAt
    self.group = group
    super.init(request.envelope, clock: group.clock, views: group.views, records: group.records)
  }

  /// Records an event. It is folded at once, so the rest of the decision sees it, and it is taken
  /// back with all others of the command if the decision goes on to throw.
  public func emit(_ event: some BookEvent) throws {
    let stored = try event.stored()
    guard views.catalog.knows(type(of: stored)) else { throw Refusal.unlisted(type(of: event)) }
    try emit(stored: stored)
  }

  package func emit(_ event: some Foldable) throws { try emit(stored: event) }

  private func emit(stored event: some Foldable) throws {
    if type(of: event) == UserErased.self, let user = (event as? UserErased)?.user {
      for feature in views.catalog.features { try feature.beforeErasure?(user, self) }
    }
    try group.emit(event, in: self)
  }

  /// A new id: a ULID, so that new rows land beside each other.
  public func newID<ID: BookID>() -> ID {
    let alphabet: StaticString = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
    let random = group.random.take(SIMD16<UInt8>.self)
    let text = String(unsafeUninitializedCapacity: 26) { text in
      for place in 0..<26 {
        let digit = place < 10 ? recordedAt.milliseconds >> (45 - 5 * place) : Int(random[place - 10])
        text[place] = alphabet.utf8Start[digit & 31]
      }
      return 26
    }
    return ID(text)
  }

  /// Bytes that nobody can predict.
  package func randomBytes(_ count: Int) -> [UInt8] {
    ByteWriter.collect { group.random.take(count, into: &$0) }
  }
}

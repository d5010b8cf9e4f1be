/// Puts the message of a refusal into words for the user who meets it, such as in their language.
package typealias Rewording = @Sendable (Refusal, UserID, Context) throws -> Refusal

extension Context {
  /// The error as a refusal that the features have worded for the caller. The store's own failures stay as they are.
  func reworded(_ error: any Error) -> Refusal {
    let refusal = Refusal(error)
    guard let user = requester.user, refusal.code != .unavailable else { return refusal }
    return (try? views.catalog.features.reduce(refusal) { try $1.rewording?($0, user, self) ?? $0 })
      ?? refusal
  }
}

extension Store {
  package func reworded(_ refusal: Refusal, for caller: Caller) -> Refusal {
    guard caller.user != nil, refusal.code != .unavailable else { return refusal }
    return (try? read(as: Envelope(caller)) { $0.reworded(refusal) }) ?? refusal
  }
}

import Tallybook

/// Limits anonymous guessing of show codes, without locking out an audience that shares one address.
struct CodeGuesses: Sendable {
  let store: Store
  let limits: RateLimits

  /// Counts a wrong code. Past the limit a right code is refused too, or the refusals would reveal which code
  /// is right. A code that this address used recently is exempt, so that one person cannot lock out the rest.
  func check(_ code: String, from address: IPAddress) throws {
    let (guesses, known) = (
      RateLimits.Bucket(.code, address), RateLimits.Bucket(.code, "\(address) \(code.simplified)")
    )
    let isRight = try store.read(as: Envelope(.anonymous)) { try $0.agenda.show(withCode: code) != nil }
    guard isRight else { return try limits.charge(guesses) }
    if !limits.isMarked(known) {
      try limits.charge(guesses)
      try limits.charge(guesses, count: -1)
    }
    limits.mark(known)
  }
}

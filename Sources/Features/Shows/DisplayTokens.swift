import TallybookAccounts
import TallybookFeatureKit

extension Context {
  /// The caller that a display's token stands for; nil once the token is no longer valid.
  package func display(withTokenHash hash: String) throws -> Caller? {
    try displays.display(withTokenHash: hash).flatMap {
      // A token that was issued while the clock was far ahead would otherwise work for more than 90 days.
      guard now < $0.expires, !$0.expires.isFarAhead(of: Displays.expiry(ifIssuedAt: now)) else { return nil }
      return .display(of: $0.show.rawValue, results: $0.showsResults)
    }
  }

  /// Refuses a caller that is a display of another show. If `show` is nil, it refuses every display.
  package func checkDisplay(isOf show: ShowID?, withResults: Bool = false) throws {
    let passes = try fact {
      guard case .display(let own, let results) = $0.caller else { return true }
      return own == show?.rawValue && (results || !withResults)
    }
    guard passes else { throw Refusal.notForDisplay }
  }
}

extension Displays {
  static func expiry(ifIssuedAt time: Timestamp) -> Timestamp { time.adding(days: 90) }
}

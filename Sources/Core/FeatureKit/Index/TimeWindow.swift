/// The times from `since` up to, but not including, `until`. A nil bound is open.
package struct TimeWindow: Equatable, Sendable {
  package var since: Timestamp?
  package var until: Timestamp?

  package init(since: Timestamp? = nil, until: Timestamp? = nil) { (self.since, self.until) = (since, until) }

  package var isUnbounded: Bool { since == nil && until == nil }

  package func contains(_ time: Timestamp) -> Bool {
    (since?.milliseconds ?? .min) <= time.milliseconds && time.milliseconds < (until?.milliseconds ?? .max)
  }
}

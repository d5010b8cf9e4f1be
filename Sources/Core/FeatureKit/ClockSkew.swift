extension Timestamp {
  /// Whether this lies further past a clock's reading than two sound clocks differ, so that one of them was wrong.
  package func isFarAhead(of clock: Timestamp) -> Bool { self > clock.adding(minutes: 5) }
}

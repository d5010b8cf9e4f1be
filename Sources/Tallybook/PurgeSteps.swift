extension Purger {
  /// The purger that every edge runs, with a step for each place that an erasure has to reach.
  package convenience init(_ store: Store) {
    var steps: [PurgeStep] = [
      .views,
      .mail,
    ]
    if store.node != nil { steps.append(.database) }
    self.init(store, steps: steps)
  }
}

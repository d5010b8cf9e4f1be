import TallybookLog

extension ViewDirectory {
  /// Queries the event index as flushed to LMDB. Returns the answer and the position that the index has reached.
  ///
  /// The lookup folds nothing and never waits. The log must stay readable when everything else is lost, so
  /// the result is nil if the views are missing, outdated, damaged or from another history.
  package func lookUp<Answer>(in events: EventLog, _ ask: (EventIndex) throws -> Answer?) -> (
    answer: Answer, position: Int
  )? {
    guard let generation = try? linked(), !generation.stale.contains(0), let views = try? generation.begin()
    else { return nil }
    defer { views.transaction.end() }
    guard let mark = try? generation.mark(in: views.transaction),
      (try? events.checkHolds(mark, of: folder.path)) != nil,
      let answer = try? ask(views.core.index), views.transaction.damage == nil
    else { return nil }
    return (answer, mark.position)
  }
}

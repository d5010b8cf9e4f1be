import TallybookLog

package typealias Perform = ([Request]) -> [Reply]

extension Store {
  /// Lets `body` run commands and queries on a private draft of the book, or of its `past`, and then discards
  /// the draft. No lock is taken.
  package func dryRun<Result>(from past: PastBook? = nil, _ body: (Perform) throws -> Result) throws -> Result
  {
    let changes = MemTable(spillingInto: folder)
    let (draft, mark) = try past?.draft(changing: changes) ?? views.draft(changing: changes)
    let decider = Decider(
      views: draft, changes: changes, log: log, keys: KeyRing(keys), settings: decisionSettings)
    let batch = LogBatch(after: LogHead(pretending: mark))
    return try body { requests in requests.map { decider.rehearse($0, into: batch) } }
  }
}

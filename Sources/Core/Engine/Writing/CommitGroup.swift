import TallybookLog

/// Commands that share one commit of the log, with the replies that wait for it.
///
/// Sendable because the deciding thread changes it no more once the log thread has it.
final class CommitGroup: @unchecked Sendable {
  typealias Part = (submission: Submission, replies: [Reply])

  let batch: LogBatch
  private(set) var parts: [Part] = []
  /// When its first request was decided.
  private(set) var start: ContinuousClock.Instant?
  /// How many more commands it takes.
  private(set) var room = Int.max
  private var commands = 0

  init(_ batch: LogBatch) { self.batch = batch }

  /// Decides as many of a submission's requests as the group has room for, and gives their number.
  func decide(_ submission: Submission, with decider: Decider) throws -> Int {
    start = start ?? .now
    room = max(0, min(room, submission.groupLimit - commands))
    guard room > 0 else { return 0 }
    let (replies, count) = try decider.run(submission.undecided, commands: room, into: batch)
    parts.append((submission, replies))
    commands += count
    // The decider stops early where the group must end.
    room = replies.count < submission.undecided.count || decider.mustEndGroup ? 0 : room - count
    return replies.count
  }
}

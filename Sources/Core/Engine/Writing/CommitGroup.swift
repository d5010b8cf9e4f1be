import TallybookLog

/// Commands that share one commit of the log, with the replies that wait for it.
///
/// Sendable because the deciding thread stops changing a group once it has passed the group to the log
/// thread.
final class CommitGroup: @unchecked Sendable {
  typealias Part = (submission: Submission, replies: [Reply])

  let batch: LogBatch
  private(set) var parts: [Part] = []
  /// When the group's first request was decided.
  private(set) var start: ContinuousClock.Instant?
  /// How many more commands the group can take.
  private(set) var room = Int.max
  private var commands = 0

  init(_ batch: LogBatch) { self.batch = batch }

  func holdsOnly(_ submission: Submission) -> Bool { parts.count == 1 && parts[0].submission === submission }

  /// Decides a submission's requests for one turn, or until the group is full. Returns their count and the time taken.
  func decide(_ submission: Submission, with decider: Decider) throws -> (count: Int, duration: Duration) {
    let now = ContinuousClock.now
    start = start ?? now
    room = max(0, min(room, submission.groupLimit - commands))
    guard room > 0 else { return (0, .zero) }
    let (replies, count) =
      submission.isAbandoned
      ? (submission.undecided.map { _ in .failure(.clientGone) }, 0)
      : try decider.run(submission.undecided, commands: room, until: now + SubmissionQueue.turn, into: batch)
    if parts.last?.submission === submission {
      parts[parts.count - 1].replies += replies
    } else {
      parts.append((submission, replies))
    }
    commands += count
    room = decider.mustEndGroup ? 0 : room - count
    return (replies.count, now.duration(to: .now))
  }
}

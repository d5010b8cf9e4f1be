import Foundation

/// The queue that callers, the deciding thread and the log thread share. Callers take turns, and a submission
/// stays in the queue until it has all its replies.
///
/// Sendable because `condition` guards its state.
final class SubmissionQueue: @unchecked Sendable {
  /// A turn ends after the first command that exceeds this duration.
  static let turn = Duration.milliseconds(5)
  /// A commit takes as much processor time as deciding some ten commands. So even on a quick disk, a group takes in
  /// waiting commands for this long.
  private static let gatheringTime = Duration.milliseconds(2)

  private let condition = NSCondition()
  private var waiting = RoundRobin<Submission.Owner, Submission>()
  /// The fully decided submissions, in the order in which they were decided.
  private var decided: [Submission] = []
  /// The owners whose last turn took far longer than `turn`.
  private var slowOwners: Set<Submission.Owner> = []
  private var isDraining = false
  private var groupsInFlight = 0
  private var appendFailure: (any Error)?
  private var lastAppend = Duration.zero

  /// How many groups the log thread may hold: about a turn's worth, and at least one beside the one being appended.
  /// With small groups on a quick disk, waking the deciding thread after each group would slow every commit.
  private var places: Int { lastAppend > .zero ? min(max(Int(Self.turn / lastAppend), 2), 32) : 2 }

  /// Returns true if no thread is draining the queue. The caller must then start draining it.
  func add(_ submission: Submission) -> Bool {
    condition.withLock {
      waiting.append(submission, of: submission.owner)
      if isDraining { condition.broadcast() }
      return !exchange(&isDraining, with: true)
    }
  }

  func waitUntilDrained() { condition.withLock { while isDraining { condition.wait() } } }

  // MARK: - The deciding thread

  /// Whether there is more to do. If not, the next submission starts the draining again.
  func keepsDraining() -> Bool {
    condition.withLock {
      isDraining = !waiting.isEmpty
      if !isDraining {
        slowOwners = []
        condition.broadcast()
      }
      return isDraining
    }
  }

  /// The submission to decide next, or nil if it is time to close the group.
  ///
  /// While the log thread is busy, the group stays open for new submissions. Once that thread is free, the
  /// group closes if nothing is waiting, or between two callers' turns if it has been open for `gatheringTime`
  /// and for as long as an append takes. The group also closes before a turn that is likely to be slow, so that
  /// its commands need not wait for that turn.
  func take(for group: CommitGroup) -> Submission? {
    condition.withLock {
      while waiting.isEmpty, groupsInFlight > 0 { condition.wait() }
      guard let next = waiting.first, appendFailure == nil else { return nil }
      guard let age = group.start?.duration(to: .now) else { return next }
      guard !group.holdsOnly(next) else { return age > next.groupTimeLimit ? nil : next }
      let isDue = age > (groupsInFlight == 0 ? max(lastAppend, Self.gatheringTime) : next.groupTimeLimit)
      return isDue || slowOwners.contains(next.owner) ? nil : next
    }
  }

  /// Ends the turn of the submission that was taken last.
  func noteDecided(_ count: Int, of submission: Submission, in duration: Duration) {
    submission.client?.use(duration)
    condition.withLock {
      submission.decided += count
      let isWhole = submission.undecided.isEmpty
      waiting.endTurn(removingFirst: isWhole)
      if isWhole { decided.append(submission) }
      if duration > Self.turn * 4 {
        slowOwners.insert(submission.owner)
      } else if !slowOwners.isEmpty {
        slowOwners.remove(submission.owner)
      }
    }
  }

  /// Reserves a place for a group on the log thread. If all places are taken, it waits until half are free.
  func reserveAppend() throws {
    try condition.withLock {
      if groupsInFlight >= places { while groupsInFlight > places / 2 { condition.wait() } }
      if let appendFailure { throw appendFailure }
      groupsInFlight += 1
    }
  }

  /// Waits for the log thread, and throws if a group has failed there.
  func finishAppends() throws {
    try condition.withLock {
      while groupsInFlight > 0 { condition.wait() }
      if let failure = appendFailure.take() { throw failure }
    }
  }

  /// Requeues every request that was decided but is not durable. The log thread must be idle.
  func rewind() {
    condition.withLock {
      for submission in exchange(&decided, with: []) + waiting.removeAll() {
        submission.decided = submission.replies.count
        waiting.append(submission, of: submission.owner)
      }
    }
  }

  /// Refuses the unanswered requests of the started submissions, or of all submissions if none has started. The log
  /// thread must be idle.
  func refuse(with refusal: Refusal) {
    let refused = condition.withLock {
      let all = exchange(&decided, with: []) + waiting.removeAll()
      guard all.contains(where: { $0.decided > 0 }) else { return all }
      for submission in all where submission.decided == 0 { waiting.append(submission, of: submission.owner) }
      return all.filter { $0.decided > 0 }
    }
    for submission in refused {
      let rest = submission.requests.count - submission.replies.count
      submission.completion(submission.replies + repeatElement(.failure(refusal), count: rest))
    }
  }

  // MARK: - The log thread

  /// Whether a group has failed. Later groups must then not be appended.
  var hasFailed: Bool { condition.withLock { appendFailure != nil } }

  /// Gives a durable group's replies to their callers.
  func acknowledge(_ parts: [CommitGroup.Part], appendedIn duration: Duration) {
    for (submission, replies) in parts {
      // Assigning the array avoids copying the replies.
      if submission.replies.isEmpty { submission.replies = replies } else { submission.replies += replies }
    }
    let complete = condition.withLock {
      let complete = Array(decided.prefix { $0.replies.count == $0.requests.count })
      decided.removeFirst(complete.count)
      lastAppend = duration
      return complete
    }
    for submission in complete { submission.completion(submission.replies) }
    endAppend(failure: nil)
  }

  func endAppend(failure: (any Error)?) {
    condition.withLock {
      appendFailure = appendFailure ?? failure
      groupsInFlight -= 1
      if groupsInFlight <= places / 2 { condition.broadcast() }
    }
  }
}

import Foundation

/// Requests that one caller hands to the committer. They run in order, and get their replies together.
///
/// Sendable because the queue passes it from one thread to the next.
final class Submission: @unchecked Sendable {
  let requests: [Request]
  /// How many commands may share a commit with any of these.
  let groupLimit: Int
  /// How many of the requests have been decided, and the replies to those whose group is durable.
  fileprivate var decided = 0
  fileprivate var replies: [Reply] = []
  fileprivate let completion: @Sendable ([Reply]) -> Void

  init(_ requests: [Request], groupLimit: Int, completion: @escaping @Sendable ([Reply]) -> Void) {
    self.requests = requests
    self.groupLimit = groupLimit
    self.completion = completion
  }

  var undecided: ArraySlice<Request> { requests[decided...] }
}

/// Where callers, the deciding thread and the log thread meet. A submission stays in it until it has all its replies.
///
/// Sendable because `condition` guards its state.
final class SubmissionQueue: @unchecked Sendable {
  private let condition = NSCondition()
  /// In order of arrival. Those before `next` have been decided in full.
  private var submissions: [Submission] = []
  private var next = 0
  private var isDraining = false
  private var groupsInFlight = 0
  private var appendFailure: (any Error)?
  private var lastAppend = Duration.zero

  /// Returns true if nobody is draining the queue, so that the caller has to start that.
  func add(_ submission: Submission) -> Bool {
    condition.withLock {
      submissions.append(submission)
      if isDraining { condition.broadcast() }
      return !exchange(&isDraining, with: true)
    }
  }

  func waitUntilDrained() { condition.withLock { while isDraining { condition.wait() } } }

  // MARK: - The deciding thread

  /// Whether there is more to do. If not, the next submission starts the draining again.
  func keepsDraining() -> Bool {
    condition.withLock {
      isDraining = !submissions.isEmpty
      if !isDraining { condition.broadcast() }
      return isDraining
    }
  }

  /// The submission to decide next, or nil if it is time to close the group.
  ///
  /// While the log is busy, the group stays open for whatever arrives. Once the log is free, it closes when nothing
  /// waits, or between two submissions when it has taken as long as an append does.
  func take(forGroupOpenSince start: ContinuousClock.Instant?) -> Submission? {
    condition.withLock {
      while next == submissions.count, groupsInFlight > 0 { condition.wait() }
      guard next < submissions.count, appendFailure == nil else { return nil }
      let isDue = groupsInFlight == 0 && start.map { $0.duration(to: .now) > lastAppend } == true
      return isDue && submissions[next].decided == 0 ? nil : submissions[next]
    }
  }

  func noteDecided(_ count: Int, of submission: Submission) {
    condition.withLock {
      submission.decided += count
      if submission.decided == submission.requests.count { next += 1 }
    }
  }

  /// Counts a group as handed to the log thread. One is appended and one waits at most.
  func reserveAppend() throws {
    try condition.withLock {
      while groupsInFlight > 1 { condition.wait() }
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

  /// Has all that was decided and is not durable decided again. The log thread must be idle.
  func rewind() {
    condition.withLock {
      for submission in submissions { submission.decided = submission.replies.count }
      next = 0
    }
  }

  /// Refuses what is left of the submissions that have been begun, or of all if none has. The log thread must be idle.
  func refuse(with refusal: Refusal) {
    let refused = condition.withLock {
      let begun = submissions.prefix { $0.decided > 0 }
      let refused = begun.isEmpty ? submissions : Array(begun)
      submissions.removeFirst(refused.count)
      next = 0
      return refused
    }
    for submission in refused {
      let rest = submission.requests.count - submission.replies.count
      submission.completion(submission.replies + repeatElement(.failure(refusal), count: rest))
    }
  }

  // MARK: - The log thread

  /// Whether a group has failed, so that those after it must not be appended.
  var hasFailed: Bool { condition.withLock { appendFailure != nil } }

  /// Gives a durable group's replies to their callers.
  func acknowledge(_ parts: [CommitGroup.Part], appendedIn duration: Duration) {
    for (submission, replies) in parts { submission.replies += replies }
    let complete = parts.map(\.submission).filter { $0.replies.count == $0.requests.count }
    condition.withLock {
      submissions.removeFirst(complete.count)
      next -= complete.count
      lastAppend = duration
    }
    for submission in complete { submission.completion(submission.replies) }
    endAppend(failure: nil)
  }

  func endAppend(failure: (any Error)?) {
    condition.withLock {
      appendFailure = appendFailure ?? failure
      groupsInFlight -= 1
      condition.broadcast()
    }
  }
}

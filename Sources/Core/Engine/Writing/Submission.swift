/// Requests that one caller hands to the committer. They run in order, and get their replies together.
///
/// Sendable because the queue passes it from one thread to the next.
final class Submission: @unchecked Sendable {
  /// Who a submission belongs to. Owners take turns at the writer.
  enum Owner: Hashable {
    case caller(Caller)
    /// A bulk load, whose lines keep their order whoever their actors are.
    case stream(ObjectIdentifier)
  }

  let requests: [Request]
  let owner: Owner
  /// The most commands that may share a commit with any of these requests.
  let groupLimit: Int
  let client: Client?
  let completion: @Sendable ([Reply]) -> Void
  /// How many of the requests have been decided, and the replies to those that are durable.
  var decided = 0
  var replies: [Reply] = []

  init(
    _ requests: [Request], from owner: Owner, groupLimit: Int = Committer.defaultGroupLimit,
    client: Client? = nil,
    completion: @escaping @Sendable ([Reply]) -> Void
  ) {
    self.requests = requests
    self.owner = owner
    self.groupLimit = groupLimit
    self.client = client
    self.completion = completion
  }

  var undecided: ArraySlice<Request> { requests[decided...] }

  /// Whether to skip the requests because the client has gone. A single command still runs: it may be a logout.
  var isAbandoned: Bool { requests.count > 1 && client?.isGone == true }

  /// A group older than this takes no more of these requests, so that other processes get their turn at the lock.
  var groupTimeLimit: Duration { if case .stream = owner { .seconds(1) } else { .milliseconds(50) } }
}

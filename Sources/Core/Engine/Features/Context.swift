import TallybookLog

/// What a query or a decision may know: who asks, when, and every projection at one position.
public class Context {
  /// Who asks or acts.
  public final var caller: Caller {
    facts?.learnIdentity(requester)
    return requester
  }
  /// The request's `at`, or else the clock.
  public final var now: Timestamp {
    facts?.hasReadClock = true
    return moment
  }
  /// The zone that the request names, if any.
  package final let requestedZone: Zone?
  final let views: ViewState
  private let records: Records
  private let moment: Timestamp
  /// The caller, read behind the back of `facts`.
  final let requester: Caller
  /// Notes what an observed query learns, so that its answer is shared only where that is safe.
  @exclusivity(unchecked) final var facts: Facts?

  init(_ envelope: Envelope, clock: Timestamp, views: ViewState, records: Records) {
    requester = envelope.caller
    moment = envelope.at ?? clock
    requestedZone = envelope.zone
    self.views = views
    self.records = records
  }

  /// A projection of one of the book's features, to read for as long as this context lasts.
  public final func view<View: Projection>(_: View.Type = View.self) -> View { views.view() }

  /// Answers another query for the same caller, with their rights, at this same position.
  public final func query<Query: BookQuery>(_ query: Query) throws -> Query.Result {
    guard case .query(let checked) = try views.catalog.request(query, Envelope(caller)).body else {
      throw Refusal.unlisted(Query.self)
    }
    return try checked.outcome(in: self, at: 0).typed()
  }

  /// The acting user, for what only a user can do.
  public final func user() throws -> UserID {
    guard let user = caller.user else {
      throw Refusal.invalid("actor_required", "This is something that a user does: name them in 'actor'.")
    }
    return user
  }

  /// Whether the user is registered and not erased.
  public final func userExists(_ user: UserID) throws -> Bool { try views.roster.slot(of: user) != nil }

  /// Whether the id is or ever was a user's.
  package final func isTaken(_ user: UserID) throws -> Bool { try views.roster.knows(user) }

  /// The user, who must exist.
  @discardableResult
  public final func existing(_ user: UserID) throws -> UserID {
    guard try userExists(user) else {
      throw try isTaken(user)
        ? Refusal.notFound("unknown_user", "User '\(user)' has been erased.") : .unknown(user)
    }
    return user
  }

  /// The user that a query names, who must exist, or else the actor.
  public final func subject(_ named: UserID?) throws -> UserID {
    guard let user = named ?? caller.user else {
      throw Refusal.invalid("user_required", "Field 'user' is missing: give it, or an 'actor'.")
    }
    return try existing(user)
  }

  /// The type of the event at a position that the views have folded.
  package final func eventType(at position: Int) throws -> String {
    try records.with(.event(position)) { $0.event?.type ?? "" }
  }

  /// A field of the event at such a position, if it has one of this name that is not sealed.
  package final func field<Value: CBORCoded>(_ name: String, ofEventAt position: Int) throws -> Value? {
    try records.with(.event(position)) { record in
      guard let event = record.event,
        let schema = views.catalog.event(named: event.type, version: event.version)?.schema,
        let field = schema[name]
      else { return nil }
      return try Fields(event.clear, of: schema).optional(field.number)
    }
  }
}

extension Refusal {
  /// For an id that names nothing.
  package static func unknown(_ user: UserID) -> Refusal {
    .notFound("unknown_user", "There is no user '\(user)'.")
  }

  /// For a command, query or event that the book was not opened with.
  static func unlisted(_ type: Any.Type) -> Refusal {
    .invalid(
      "unknown_name",
      "\(type) is in no feature of this book. List it in a Feature, and open the book with that.")
  }

  /// For the id of something new that is in use, or was.
  package static func idTaken(_ id: some BookID, field: String) -> Refusal {
    .conflict("id_taken", "The id '\(id)' is or was in use. Give another '\(field)', or none.")
  }
}

/// The log's records, with those that a group has yet to commit.
struct Records {
  let log: Log
  var batch: LogBatch?

  func with<Result>(_ address: RecordAddress, _ body: (LogRecord) throws -> Result) throws -> Result {
    try batch?.record(address).map(body) ?? log.read { try body($0.record(address)) }
  }
}

/// Lets a command's preparation read, briefly, before its slow work.
package struct Lookup {
  let lend: ((Context) throws -> Void) throws -> Void

  package func read<Result>(_ body: (Context) throws -> Result) throws -> Result {
    var results: [Result] = []
    try lend { results.append(try body($0)) }
    return results[0]
  }
}

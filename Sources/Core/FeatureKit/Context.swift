/// The state that a query or a decision can read: the caller, the time, and every projection at one position.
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
  package final let views: ViewState
  private let archive: any EventArchive
  private let moment: Timestamp
  /// The caller. Reading this property is not recorded in `facts`.
  final let requester: Caller
  /// Records what a live query learns about its caller, to decide which observers may share its answer.
  @exclusivity(unchecked) package final var facts: Facts?

  package init(_ caller: Caller, now: Timestamp, zone: Zone?, views: ViewState, archive: any EventArchive) {
    requester = caller
    moment = now
    requestedZone = zone
    self.views = views
    self.archive = archive
  }

  /// A projection of one of the book's features. It is valid for as long as this context is.
  @inlinable
  public final func view<View: Projection>(_: View.Type = View.self) -> View { box(of: View.self).view }

  /// Inlined code copies only the tables that it uses out of the box.
  @usableFromInline final func box<View: Projection>(of type: View.Type) -> ViewBox<View> {
    views.box(of: type)
  }

  /// Answers another query for the same caller, with their rights, at this same position.
  public final func query<Query: BookQuery>(_ query: Query) throws -> Query.Result {
    let plan = try views.catalog.plan(of: query)
    guard case .query(let bound) = try ByteWriter.withScratch({ try plan.bind(query, writing: &$0) }) else {
      throw Refusal.unlisted(Query.self)
    }
    guard let result = try bound.checkedAnswer(in: self).unwrapped as? Query.Result else {
      throw Refusal(.unavailable, reason: "failed", message: "\(Query.self) gave a result of another type.")
    }
    return result
  }

  /// The user who is calling. Throws a `Refusal` if the caller is not a user.
  public final func user() throws -> UserID {
    guard let user = caller.user else {
      throw Refusal.invalid("actor_required", "This is something that a user does: name them in 'actor'.")
    }
    return user
  }

  /// Whether the caller is this user or the operator. Only those two may read the user's private data.
  public final func speaks(for user: UserID) -> Bool { caller == .operator || caller == .user(user) }

  /// Whether the user is registered and not erased.
  public final func userExists(_ user: UserID) throws -> Bool { try views.core.slot(of: user) != nil }

  /// Whether a user has, or ever had, this id.
  package final func isTaken(_ user: UserID) throws -> Bool { try views.core.knows(user) }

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
    try archive.withEvent(at: position) { type, _, _ in type } ?? ""
  }

  /// A field of the event at a folded position; nil unless the event has an unsealed field of this name.
  package final func field<Value: CBORCoded>(_ name: String, ofEventAt position: Int) throws -> Value? {
    try archive.withEvent(at: position) { type, version, clear in
      guard let schema = views.catalog.event(named: type, version: version)?.schema, let field = schema[name]
      else { return nil }
      return try Fields(clear, of: schema).optional(field.number)
    }
  }
}

extension Refusal {
  /// The refusal for an unknown user id.
  package static func unknown(_ user: UserID) -> Refusal {
    .notFound("unknown_user", "There is no user '\(user)'.")
  }

  /// The refusal for a new item whose id is or was in use.
  public static func idTaken(_ id: some BookID, field: String) -> Refusal {
    .conflict("id_taken", "The id '\(id)' is or was in use. Give another '\(field)', or none.")
  }
}

/// Access to the folded events, for the few queries that look up an event.
package protocol EventArchive: AnyObject {
  /// Lends `body` the event's type, its version and its fields that are not sealed.
  func withEvent<Result>(at position: Int, _ body: (String, Int, Bytes) throws -> Result?) throws -> Result?
}

/// Lets a `PreparedCommand` read the book before its slow work.
public struct Lookup {
  private let lend: ((Context) throws -> Void) throws -> Void

  package init(lend: @escaping ((Context) throws -> Void) throws -> Void) { self.lend = lend }

  /// Runs `body` as the command's caller, at the latest position.
  public func read<Result>(_ body: (Context) throws -> Result) throws -> Result {
    var results: [Result] = []
    try lend { results = [try body($0)] }
    return results[0]
  }
}

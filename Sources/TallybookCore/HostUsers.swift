extension Feature {
  /// Users who log in through your own system, for a book without `.accounts`. The book knows only their ids, and
  /// gives each a key, so that events can have `Personal` properties and erasure works.
  public static let hostUsers = Feature(
    Vocabulary(
      "host-users", commands: [EnrollUser.self, ForgetUser.self], events: [UserEnrolled.self])
  ).keepingUsers
}

/// Makes a user of your own login system known to a book that has `.hostUsers`. For a known user it does nothing.
public struct EnrollUser: CodableCommand {
  /// Its name on the command line.
  public static let name = "user.enroll"
  /// Its sentence in `tally help`.
  public static let summary = "Makes a user of the host's login system known to the book."
  /// Only the operator knows who has logged in.
  public static let access = Access.operator

  /// The id in your system. It stays in the log after an erasure, so it must not be a name or an address.
  public var user: UserID

  /// Creates it from its field.
  public init(user: UserID) { self.user = user }

  /// Refuses the id of a user who has been erased.
  public func decide(in context: DecisionContext) throws {
    if try !context.userExists(user) { try context.emit(UserEnrolled(user: user)) }
  }
}

/// Erases a user of a book that has `.hostUsers`.
public struct ForgetUser: CodableCommand {
  /// Its name on the command line.
  public static let name = "user.forget"
  /// Its sentence in `tally help`.
  public static let summary = "Erases a user of the host's login system, for good."
  /// Only the operator can confirm that the user has asked to be erased.
  public static let access = Access.operator

  /// The user.
  public var user: UserID

  /// Creates it from its field.
  public init(user: UserID) { self.user = user }

  /// Refuses a user who is unknown or erased.
  public func decide(in context: DecisionContext) throws {
    try context.emit(UserErased(user: context.existing(user)))
  }
}

/// A user of the host's login system became known to the book.
public struct UserEnrolled: BookEvent, Equatable {
  /// The user.
  public let user: UserID
}

extension UserEnrolled: Foldable {
  package static let version = 1
  package static let schema = Schema(
    "user.enrolled", "A user of the host's login system became known to the book.",
    [Field(1, "user", .id(of: "user"), traits: [.required, .enrols], "The user.")])

  @usableFromInline package init(fields: inout FieldReader) throws { user = try fields.required(1) }

  @usableFromInline package func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, user, in: &writer)
    fields.finish(in: &writer)
  }

  package func write(to encoded: inout EncodedEvent) {
    encoded.enrolled = user
    write(cbor: &encoded.clear)
  }
}

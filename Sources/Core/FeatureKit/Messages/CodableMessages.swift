/// A command of your own. Its properties are its fields, in Swift, on the command line and over HTTP.
public protocol CodableCommand: DecidableCommand, CodableMessage {
  /// What an accepted command gives back: `Void`, or anything `Codable`.
  associatedtype Result

  /// What the command line and the server call it, such as `reading.log`.
  static var name: String { get }
  /// A sentence for `tally help` and the OpenAPI description.
  static var summary: String { get }
  /// Who may send it at all. Finer rules are for `decide(in:)` to check.
  static var access: Access { get }

  /// Checks the rules and emits the events, under the writer lock. Only here may the clock or random numbers be
  /// used. Throw a `Refusal` to refuse.
  func decide(in context: DecisionContext) throws -> Result
}

/// A query of your own. Its properties are its fields, in Swift, on the command line and over HTTP.
public protocol CodableQuery: AnswerableQuery, CodableMessage where Result: Codable {
  /// The answer.
  associatedtype Result

  /// What the command line and the server call it, such as `reading-list`.
  static var name: String { get }
  /// A sentence for `tally help` and the OpenAPI description.
  static var summary: String { get }
  /// Who may ask it at all. Finer rules are for `answer(in:)` to check.
  static var access: Access { get }

  /// Reads the answer from the projections. Throw a `Refusal` to refuse.
  func answer(in context: Context) throws -> Result
}

/// An event of your own. The log keeps its properties by name, and seals those that are `Personal`.
///
/// You may reorder properties and add optional properties. Any other change needs a new `version`, or the
/// book does not open.
public protocol CodableEvent: FoldableEvent, CodableMessage {
  /// The type of `upcast`: the event of a later version, or `Never?` for the latest.
  associatedtype Upcast = Never?

  /// Its type in the log, such as `reading.logged`.
  static var name: String { get }
  /// By default 1.
  static var version: Int { get }
  /// The one or two users whose keys seal its `Personal` properties. By default the only `UserID` that it has.
  static var owners: [KeyPath<Self, UserID>] { get }

  /// For a version that is no longer written, the same event in the next version. Folds see only the latest
  /// version.
  var upcast: Upcast { get }
}

extension CodableCommand {
  /// No summary.
  public static var summary: String { "" }
}

extension CodableQuery {
  /// No summary.
  public static var summary: String { "" }
}

extension CodableEvent {
  /// The first version.
  public static var version: Int { 1 }
  /// Empty by default, which is enough for an event with a single `UserID`.
  public static var owners: [KeyPath<Self, UserID>] { [] }
  /// This is the latest version.
  public var upcast: Never? { nil }
}

/// What commands and queries share.
package protocol Message: SchemaValue {
  /// Who may send it at all. Finer rules, which depend on its fields, are its own to check.
  static var access: Access { get }
  /// Nil where nothing comes back.
  static var resultType: (any SchemaValue.Type)? { get }
  var role: MessageRole { get }
}

/// Tells a command from a query, far faster than a cast.
package enum MessageRole {
  case command(any Decidable)
  case query(any Answerable)
}

extension Message {
  /// Throws unless the caller may go on. It runs before any of the message's own code.
  package func checkAccess(in context: Context) throws {
    try Self.access.check(Self.schema.name, in: context)
  }
}

/// A command with its rule.
package protocol Decidable: BookCommand, Message {
  /// Checks the rules and emits the events. Only here may a clock be read or chance be used.
  func decide(in context: DecisionContext) throws -> Result

  /// Work that is too slow for the writer lock, such as hashing a password. It runs first, and `decide` finds
  /// its outcome in `context.prepared`. What it read may have changed by then, so `decide` must confirm it.
  var preparation: Preparation? { get }

  static func boxed(_ result: Result) throws -> (any SchemaValue)?
}

package typealias Preparation = @Sendable (Lookup) throws -> any Sendable

extension Decidable {
  package var role: MessageRole { .command(self) }
  package var preparation: Preparation? { nil }
}

extension Decidable where Result == Void {
  package static var resultType: (any SchemaValue.Type)? { nil }
  package static func boxed(_: Void) -> (any SchemaValue)? { nil }
}

extension Decidable where Result: SchemaValue {
  package static var resultType: (any SchemaValue.Type)? { Result.self }
  package static func boxed(_ result: Result) -> (any SchemaValue)? { result }
}

/// A query with the way to its answer.
package protocol Answerable: BookQuery, Message where Result: SchemaValue {
  func answer(in context: Context) throws -> Result
}

extension Answerable {
  package static var resultType: (any SchemaValue.Type)? { Result.self }
  package var role: MessageRole { .query(self) }

  package func checkedAnswer(in context: Context) throws -> any SchemaValue {
    try checkAccess(in: context)
    return try answer(in: context)
  }
}

/// An event that projections can fold.
package protocol Foldable: BookEvent, SchemaValue {
  static var version: Int { get }

  /// For a version that is no longer written: the same event in the next one. Folds see only the latest.
  var upcast: (any Foldable)? { get }

  static var readers: EventReaders { get }
  static var suspension: Suspension<Self>? { get }
}

extension Foldable {
  package var upcast: (any Foldable)? { nil }
  package static var readers: EventReaders { .parties }
  package static var suspension: Suspension<Self>? { nil }
}

/// The users in whose exports an event appears.
package enum EventReaders: Sendable {
  /// Its sender, and every user that it names.
  case parties
  case sender
  case owner
}

/// A type of command or query as the engine and the edges see it, whether it is generated or `Codable`.
package final class MessagePlan: Sendable {
  package let type: any BookMessage.Type
  package let schema: Schema
  package let isCommand: Bool
  /// Nil if the command has no result.
  package var resultType: (any SchemaValue.Type)? { findResultType() }
  /// Why the type is invalid, so that no book can use it.
  let mistake: String?

  /// A type may compute its access, so it is asked each time.
  private let currentAccess: @Sendable () -> Access
  /// Finding a generic type is slow, and most processes need few of them.
  private let findResultType: @Sendable () -> (any SchemaValue.Type)?
  private let decode: @Sendable (Bytes, MessagePlan) throws -> BoundMessage
  private let encode: @Sendable (any Sendable, inout ByteWriter, MessagePlan) throws -> BoundMessage

  private init<Value: BookMessage>(
    _ schema: Schema, isCommand: Bool, result: @escaping @Sendable () -> (any SchemaValue.Type)?,
    mistake: String?,
    access: @escaping @Sendable () -> Access, bind: @escaping @Sendable (Value, MessagePlan) -> BoundMessage
  ) {
    type = Value.self
    self.schema = schema
    self.isCommand = isCommand
    findResultType = result
    self.mistake = mistake
    currentAccess = access
    let codec = Value.codec
    decode = { cbor, plan in bind(try codec.read(cbor), plan) }
    encode = { value, cbor, plan in
      guard let value = value as? Value else { throw Refusal.unlisted(Swift.type(of: value)) }
      try codec.write(validating: value, to: &cbor)
      return bind(value, plan)
    }
  }

  convenience init<Command: BookCommand>(
    command: Command.Type, schema: Schema,
    result: @autoclosure @escaping @Sendable () -> (any SchemaValue.Type)?, mistake: String? = nil,
    access: @autoclosure @escaping @Sendable () -> Access,
    bind: @escaping @Sendable (Command, MessagePlan) -> BoundCommand
  ) {
    self.init(schema, isCommand: true, result: result, mistake: mistake, access: access) {
      .command(bind($0, $1))
    }
  }

  convenience init<Query: BookQuery>(
    query: Query.Type, schema: Schema, result: @autoclosure @escaping @Sendable () -> (any SchemaValue.Type)?,
    mistake: String? = nil,
    access: @autoclosure @escaping @Sendable () -> Access,
    bind: @escaping @Sendable (Query, MessagePlan) -> BoundQuery
  ) {
    self.init(schema, isCommand: false, result: result, mistake: mistake, access: access) {
      .query(bind($0, $1))
    }
  }

  /// Who may send the message at all. The message itself checks finer rules that depend on its fields.
  package var access: Access { currentAccess() }

  /// Throws unless the caller may go on. It runs before any of the message's own code.
  package func checkAccess(in context: Context) throws { try access.check(schema.name, in: context) }

  /// Decodes a message from the CBOR that validation has produced.
  package func bind(validated cbor: Bytes) throws -> BoundMessage { try decode(cbor, self) }

  /// Validates a typed message by the same rules as JSON, and writes its canonical CBOR.
  package func bind(_ value: any Sendable, writing cbor: inout ByteWriter) throws -> BoundMessage {
    try encode(value, &cbor, self)
  }
}

/// A command or query with the values of its fields, ready to run.
package enum BoundMessage: Sendable {
  case command(BoundCommand)
  case query(BoundQuery)
}

package struct BoundCommand: Sendable {
  package let plan: MessagePlan
  package let preparation: Preparation?
  package let decide: @Sendable (DecisionContext) throws -> (any SchemaValue)?
}

package struct BoundQuery: Sendable {
  package let plan: MessagePlan
  /// Answers the query without checking the caller's access.
  package let answer: @Sendable (Context) throws -> any SchemaValue

  package func checkedAnswer(in context: Context) throws -> any SchemaValue {
    try plan.checkAccess(in: context)
    return try answer(context)
  }
}

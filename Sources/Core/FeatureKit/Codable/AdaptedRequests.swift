struct AdaptedCommand<Value: CodableCommand>: Adapter, Decidable {
  typealias Result = Value.Result

  let value: Value
  let bytes: [UInt8]

  static var access: Access { Value.access }

  static var resultType: (any SchemaValue.Type)? {
    codableResult?.resultAdapter
  }

  private static var codableResult: (any (Codable & Sendable).Type)? {
    Result.self as? any (Codable & Sendable).Type
  }

  static func describe() throws -> Schema {
    if let result = resultType as? any Adapter.Type {
      _ = try result.described()
    } else if Result.self != Void.self {
      throw Malformed("Its result must be Void or Codable.")
    }
    return try schema(named: Value.name, Value.summary, requestFields())
  }

  static func boxed(_ result: Result) throws -> (any SchemaValue)? {
    try codableResult?.adapting(result)
  }

  func decide(in context: DecisionContext) throws -> Result { try value.decide(in: context) }
}

struct AdaptedQuery<Value: CodableQuery>: Adapter, Answerable {
  typealias Result = AdaptedResult<Value.Result>

  let value: Value
  let bytes: [UInt8]

  static var access: Access { Value.access }

  static func describe() throws -> Schema {
    _ = try Result.described()
    return try schema(named: Value.name, Value.summary, requestFields())
  }

  func answer(in context: Context) throws -> Result {
    try AdaptedResult(.init(value.answer(in: context)))
  }
}

extension Adapter {
  fileprivate static func requestFields() throws -> [Field] {
    let fields = try examine().fields
    for field in fields {
      if field.isPersonal { throw Malformed("Property '\(field.name)' is Personal, which is for events.") }
      if ["command", "query", "id", "actor", "at"].contains(field.name) {
        throw Malformed("Property '\(field.name)' needs another name, since every request has that field.")
      }
    }
    return fields
  }
}

extension CodableCommand {
  static var adapter: any (Adapter & Decidable).Type { AdaptedCommand<Self>.self }

  func adapted() throws -> any Message { try AdaptedCommand(self) }
}

extension CodableQuery {
  static var adapter: any (Adapter & Answerable).Type { AdaptedQuery<Self>.self }

  func adapted() throws -> any Message { try AdaptedQuery(self) }
}

// What the engine needs of an embedder's types, beyond their codecs.

extension CodableCommand {
  static var plan: MessagePlan {
    let result = (Result.self as? any (Codable & Sendable).Type)?.resultBox
    let mistake =
      result == nil && Result.self != Void.self ? "Its result must be Void or Codable." : result?.mistake
    let isPrepared = self is any PreparedCommand.Type
    return MessagePlan(
      command: Self.self, schema: codec.schema.refined(summary: summary), result: result?.type,
      mistake: mistake ?? requestMistake, access: access
    ) { command, plan in
      let preparation = isPrepared ? (command as? any PreparedCommand)?.slowWork : nil
      return BoundCommand(plan: plan, preparation: preparation) { context in
        try context.guarding(command) {
          let value = try command.decide(in: context)
          return try result?.wrap(value)
        }
      }
    }
  }
}

extension CodableQuery {
  static var plan: MessagePlan {
    let box = CodableResult<Result>.boxing
    return MessagePlan(
      query: Self.self, schema: codec.schema.refined(summary: summary), result: CodableResult<Result>.self,
      mistake: CodableResult<Result>.mistake ?? requestMistake, access: access
    ) { query, plan in
      BoundQuery(plan: plan) { try box(query.answer(in: $0)) }
    }
  }
}

extension CodableMessage {
  /// Why the type cannot be a command or a query.
  fileprivate static var requestMistake: String? {
    for field in codec.schema.fields {
      if field.traits.contains(.personal) {
        return "Property '\(field.name)' is Personal, which is for events."
      }
      if ["command", "query", "id", "actor", "at"].contains(field.name) {
        return "Property '\(field.name)' needs another name, since every request has that field."
      }
    }
    return codec.mistake
  }
}

/// Makes a `CodableResult` of a result whose type is known to be `Codable` only at run time.
private struct ResultBox: Sendable {
  let type: any SchemaValue.Type
  let mistake: String?
  let wrap: @Sendable (any Sendable) throws -> (any SchemaValue)?
}

extension Encodable where Self: Decodable & Sendable {
  fileprivate static var resultBox: ResultBox {
    let box = CodableResult<Self>.boxing
    return ResultBox(type: CodableResult<Self>.self, mistake: CodableResult<Self>.mistake) { result in
      guard let result = result as? Self else { return nil }
      return try box(result)
    }
  }
}

extension CodableEvent {
  static var eventType: EventType {
    let (codec, owners) = (codec, ownerNames)
    let schema = codec.schema.refined { owners?.contains($0.name) == true ? .owner : [] }
    var mistake = codec.mistake
    if version < 1 { mistake = mistake ?? "Its version must be 1 or more." }
    let secrets = schema.fields.filter { $0.traits.contains([.secret, .required]) }
    if let secret = secrets.first(where: { !$0.traits.contains(.personal) }) {
      mistake =
        mistake
        ?? "Property '\(secret.name)' is secret, so an erasure removes it. Make it optional or Personal."
    }
    if owners == nil {
      mistake =
        mistake ?? "It has Personal properties, so 'owners' must name one or two of its UserID properties."
    }
    let target = upcastTarget
    return EventType(
      type: Self.self, schema: schema, version: version, mistake: mistake,
      shape: try? EventShape(of: Self.self, version: version), upcastTarget: target
    ) {
      TypedEventPlan<Self>(
        $0, upcast: target == nil ? { _ in nil } : { $0.later },
        encode: { event, encoded in
          try ByteWriter.withScratch { whole in
            try codec.write(event, to: &whole)
            let fields = try Fields(whole.bytes, of: schema)
            try encoded.split(whole.bytes, as: fields, along: schema)
            // Decode the event again, so that the first fold sees exactly what a replay will see.
            return try reading { try codec.read(whole.bytes, as: fields) }
          }
        },
        decode: { clear, personal in
          guard let personal else { return try reading { try codec.read(clear) } }
          return try schema.withJoined(clear: clear, personal: personal) { whole in
            try reading { try codec.read(whole) }
          }
        })
    }
  }

  /// The type that `upcast` is declared to give, which may be `any CodableEvent`.
  private static var upcastTarget: Any.Type? {
    let target = (Upcast.self as? any OptionalType.Type)?.wrappedType ?? Upcast.self
    return target == Never.self ? nil : target
  }

  /// The result of `upcast`, unless the upcasts would form a cycle.
  private var later: (any BookEvent)? {
    guard let next = upcast as? any BookEvent else { return nil }
    guard let type = type(of: next) as? any CodableEvent.Type else { return next }
    return type.name != Self.name || type.version > Self.version ? next : nil
  }

  /// The names of the properties that hold the event's owners; nil if `owners` does not determine them.
  private static var ownerNames: [String]? {
    let schema = codec.schema
    guard schema.hasPersonalFields, let sample = try? ShapeProbe.examine(Self.self).sample else { return [] }
    let users = schema.userFields.filter { $0.isRequired && !$0.isPersonal }.map(\.name)
    let named = owners.map { sample[keyPath: $0].rawValue }
    let names = named.isEmpty && users.count == 1 ? users : named
    return (1...2).contains(names.count) && names.allSatisfy(users.contains) ? names : nil
  }

  private static func reading(_ read: () throws -> Self) throws -> Self {
    do { return try read() } catch let refusal as Refusal {
      throw StoreError(
        .incompatible,
        "The log holds an event that \(Self.self) can no longer read. \(refusal.message) \(EventShape.cure)")
    }
  }
}

private protocol OptionalType { static var wrappedType: Any.Type { get } }

extension Optional: OptionalType { fileprivate static var wrappedType: Any.Type { Wrapped.self } }

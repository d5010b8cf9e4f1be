/// Requests as JSON, the form in which the edges take them.
extension Request {
  /// The longest line, in bytes.
  package static let lineLimit = 1 << 20

  /// The fields that any line may have beside those of its command or query.
  package static let envelopeSchema = Schema(
    "line", "What goes with any command or query.",
    [
      Field(1, "id", .id(of: "command"), "The command's idempotency key: sending it again changes nothing."),
      Field(2, "actor", .id(of: "user"), "The user who sends the command or query. By default the operator."),
      Field(3, "at", .time, "When the command happened, or the current time for a query. By default now."),
      Field(4, "zone", .zone, "The zone for the local day and hour. By default the user's home zone."),
    ])

  /// The fields of a line that are not fields of its command or query.
  fileprivate static let lineSchema = Schema(
    "line", "",
    envelopeSchema.fields + [
      Field(5, "command", .id(of: "name"), ""), Field(6, "query", .id(of: "name"), ""),
    ])

  /// Reads a line such as `{"command":"post.publish","actor":"ada",…}`.
  ///
  /// - Parameter caller: The sender of a line that names no `actor`.
  package init(line: Bytes, from caller: Caller, catalog: Catalog) throws {
    self = try JSONView.read(line) { try Request(line: $0, from: caller, catalog: catalog) }
  }

  package init(line: JSON, from caller: Caller, catalog: Catalog) throws {
    self = try line.withView { try Request(line: $0, from: caller, catalog: catalog) }
  }

  private init(line: JSONView, from caller: Caller, catalog: Catalog) throws {
    guard line.kind == .object else {
      throw Refusal.invalid("not_an_object", "A line must be a JSON object with a 'command' or a 'query'.")
    }
    var (head, heads) = (nil as (name: JSONView, value: JSONView)?, 0)
    for member in line.members where "command" ~= member.name.bytes || "query" ~= member.name.bytes {
      (head, heads) = (member, heads + 1)
    }
    guard heads == 1, let head, head.value.kind == .string else {
      throw Refusal.invalid(
        "no_name", "A line must have exactly one 'command' or 'query', with its name as text.")
    }
    let (name, isCommand) = (BorrowedText(head.value.bytes), "command" ~= head.name.bytes)
    let plan =
      try catalog.message(named: name, isCommand: isCommand)
      ?? (isCommand ? catalog.command(named: name.description) : catalog.query(named: name.description))
    self = try plan.request(line, from: caller)
  }
}

extension MessagePlan {
  /// Makes a request from a JSON object, which may also hold a line's envelope fields.
  ///
  /// - Parameter adjust: Changes the envelope after it has been parsed.
  package func request(
    _ fields: JSONView, from caller: Caller, adjust: (inout Envelope) -> Void = { _ in }
  ) throws -> Request {
    try ByteWriter.withScratch { cbor in
      try schema.validate(json: fields, besides: Request.lineSchema, into: &cbor)
      var envelope = try Envelope(fields, from: caller)
      // If the message has its own `zone` field, as a show does, that field is not the envelope's zone.
      if envelope.zone != nil, schema["zone"] != nil { envelope.zone = nil }
      adjust(&envelope)
      return try Request(bind(validated: cbor.bytes), cbor: cbor.bytes, envelope)
    }
  }
}

extension Envelope {
  fileprivate init(_ line: JSONView, from caller: Caller) throws {
    self.init(caller)
    var (seen, isSound) = (0, true)
    func read<Value>(_ bit: Int, _ value: JSONView, _ parse: (Bytes) -> Value?) -> Value? {
      let parsed = value.kind == .string ? parse(value.bytes) : nil
      isSound = isSound && parsed != nil && seen & bit == 0
      seen |= bit
      return parsed
    }
    for (name, value) in line.members {
      switch name.bytes {
      case "id": commandID = read(1, value, CommandID.init(checking:))
      case "at": at = read(2, value, Timestamp.init(utf8:))
      case "zone": zone = read(4, value) { _ in Zone(value.text) }
      case "actor":
        // A null actor is refused, or a client that sends null for a missing user would act as the operator.
        guard value.kind != .null else {
          throw Refusal.invalid("bad_value", "Field 'actor' is null: name a user, or leave it out.")
        }
        self.caller = read(8, value) { $0.isID ? .user(UserID(value.text)) : nil } ?? caller
      default: break
      }
    }
    guard !isSound else { return }
    // Schema validation produces the error message, and accepts nulls.
    let schema = Request.envelopeSchema
    _ = try schema.validated(JSON(line).members?.filter { schema[$0.name] != nil } ?? [])
  }
}

extension Catalog {
  package func command(named name: String) throws -> MessagePlan {
    guard let command = commands[name] else {
      let hint = queries[name] != nil ? " That is a query." : name.suggestion(among: Array(commands.keys))
      throw Refusal.invalid("unknown_command", "There is no command \(name.quoted).\(hint)")
    }
    return command
  }

  package func query(named name: String) throws -> MessagePlan {
    guard let query = queries[name] else {
      let hint = commands[name] != nil ? " That is a command." : name.suggestion(among: Array(queries.keys))
      throw Refusal.invalid("unknown_query", "There is no query \(name.quoted).\(hint)")
    }
    return query
  }
}

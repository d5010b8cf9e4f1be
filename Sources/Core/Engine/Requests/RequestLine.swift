import TallybookLog

/// Requests and replies as JSON, the form in which the edges take and give them.
extension Request {
  /// The longest line, in bytes.
  package static let lineLimit = 1 << 20

  /// The fields that any line may have beside those of its command or query.
  package static let envelopeSchema = Schema(
    "line", "What goes with any command or query.",
    [
      Field(1, "id", .id(of: "command"), "The command's idempotency key: sending it again changes nothing."),
      Field(2, "actor", .id(of: "user"), "The user who acts or looks. Without one it is the operator."),
      Field(3, "at", .time, "When it happened, or a query's now. By default the clock."),
      Field(4, "zone", .zone, "The zone for the local day and hour. By default the user's home zone."),
    ])

  /// Reads a line such as `{"command":"post.publish","actor":"ada",…}`.
  ///
  /// - Parameter caller: Who sends it if it names no `actor`.
  package init(line: JSON, from caller: Caller, catalog: Catalog) throws {
    guard let members = line.members else {
      throw Refusal.invalid("not_an_object", "A line must be a JSON object with a 'command' or a 'query'.")
    }
    var (head, heads) = (nil as JSON.Member?, 0)
    var shared: [JSON.Member] = []
    var own: [JSON.Member] = []
    own.reserveCapacity(members.count)
    shared.reserveCapacity(4)
    for member in members {
      switch member.name {
      case "command", "query": (head, heads) = (member, heads + 1)
      case "id", "actor", "at", "zone": shared.append(member)
      default: own.append(member)
      }
    }
    guard heads == 1, let name = head?.value.string else {
      throw Refusal.invalid(
        "no_name", "A line must have exactly one 'command' or 'query', with its name as text.")
    }
    let command = head?.name == "command" ? try catalog.command(named: name) : nil
    let query = command == nil ? try catalog.query(named: name) : nil
    let schema = command?.schema ?? query?.schema ?? Self.envelopeSchema
    // A show has a zone of its own.
    if let zone = shared.firstIndex(where: { $0.name == "zone" }), schema["zone"] != nil {
      own.append(shared[zone])
    }

    let cbor = try schema.validated(own, besides: Self.envelopeSchema)
    var envelope = try Envelope(shared, from: caller)
    if schema["zone"] != nil { envelope.zone = nil }
    if let command {
      let decoded: any Decidable = try command.init(cbor: cbor)
      try self.init(decoded, cbor: cbor, envelope)
    } else if let query {
      self.init(query: try query.init(cbor: cbor), envelope)
    } else {
      preconditionFailure("A line names a command or a query.")
    }
  }
}

extension Envelope {
  fileprivate init(_ members: [JSON.Member], from caller: Caller) throws {
    // A null that a careless program sends for a missing user must not make the operator of them.
    if members.contains(where: { $0.name == "actor" && $0.value.isNull }) {
      throw Refusal.invalid("bad_value", "Field 'actor' is null: name a user, or leave it out.")
    }
    self.init(caller)
    var seen = 0
    for member in members {
      let text = member.value.string ?? ""
      let (bit, isSound) =
        switch member.name {
        case "id": (1, Self.set(&commandID, to: CommandID(checking: text)))
        case "at": (2, Self.set(&at, to: Timestamp(text)))
        case "zone": (4, Self.set(&zone, to: Zone(text)))
        default: (8, Self.set(&actor, to: text.isID ? UserID(text) : nil))
        }
      // The schema has the words for what is wrong, and lets a null pass.
      if !isSound || seen & bit != 0 { _ = try Request.envelopeSchema.validated(members) }
      seen |= bit
    }
  }

  private var actor: UserID? {
    get { caller.user }
    set { caller = newValue.map(Caller.user) ?? caller }
  }

  private static func set<Value>(_ field: inout Value?, to value: Value?) -> Bool {
    field = value
    return value != nil
  }
}

extension Catalog {
  package func command(named name: String) throws -> any Decidable.Type {
    guard let command = commands[name] else {
      let hint = queries[name] != nil ? " That is a query." : name.suggestion(among: Array(commands.keys))
      throw Refusal.invalid("unknown_command", "There is no command \(name.quoted).\(hint)")
    }
    return command
  }

  package func query(named name: String) throws -> any Answerable.Type {
    guard let query = queries[name] else {
      let hint = commands[name] != nil ? " That is a command." : name.suggestion(among: Array(queries.keys))
      throw Refusal.invalid("unknown_query", "There is no query \(name.quoted).\(hint)")
    }
    return query
  }
}

extension Result<Outcome, Refusal> {
  /// Writes what `json` gives, without building it where all went well.
  package func write(line: Int, to writer: inout ByteWriter) {
    guard case .success(let outcome) = self, let result = try? outcome.resultJSON() else {
      return json(line: line).write(to: &writer)
    }
    writer.append(utf8: #"{"ok":true,"position":"#)
    writer.append(utf8: String(outcome.position))
    writer.append(utf8: outcome.isDuplicate ? #","duplicate":true,"result":"# : #","result":"#)
    result.write(to: &writer)
    writer.append(UInt8(ascii: "}"))
  }

  /// The result line. A refusal names the `line` of the input, if there is one.
  package func json(line: Int? = nil) -> JSON {
    do {
      let outcome = try get()
      return JSON(present: [
        "ok": true, "position": JSON(outcome.position),
        "duplicate": outcome.isDuplicate ? .boolean(true) : .none,
        "result": try outcome.resultJSON(),
      ])
    } catch {
      let refusal = Refusal(error)
      let error: JSON = [
        "code": .string(refusal.code.rawValue), "reason": .string(refusal.reason),
        "message": .string(refusal.message),
      ]
      return JSON(present: ["ok": false, "line": line.map(JSON.init(_:)), "error": error])
    }
  }
}

/// A command or query whose fields have passed validation.
package struct Request: Sendable {
  enum Body {
    /// `content` is the canonical form that a retry is compared with.
    case command(BoundCommand, content: [UInt8])
    /// `content` is the canonical form that identifies the query.
    case query(BoundQuery, content: [UInt8])
    /// Prepared commands that commit atomically.
    case together([Request])
  }

  /// The fields share one object, so that copying a request, which happens often, costs a single retain.
  private final class Parts: Sendable {
    let body: Body
    let envelope: Envelope
    let prepared: (any Sendable)?
    let isCommand: Bool
    let preparation: Preparation?

    init(_ body: Body, _ envelope: Envelope, prepared: (any Sendable)? = nil) {
      (self.body, self.envelope, self.prepared) = (body, envelope, prepared)
      switch body {
      case .command(let command, _):
        (isCommand, preparation) = (true, prepared == nil ? command.preparation : nil)
      case .together: (isCommand, preparation) = (true, nil)
      case .query: (isCommand, preparation) = (false, nil)
      }
    }
  }

  private var parts: Parts

  var body: Body { parts.body }

  package var envelope: Envelope {
    get { parts.envelope }
    set { parts = Parts(body, newValue, prepared: prepared) }
  }

  /// The outcome of the command's preparation, once that has run.
  var prepared: (any Sendable)? {
    get { parts.prepared }
    set { parts = Parts(body, envelope, prepared: newValue) }
  }

  package var isCommand: Bool { parts.isCommand }

  /// Whether the request is a command with a secret field, such as a password.
  package var mayHoldSecret: Bool {
    if case .command(let command, _) = body { command.plan.schema.hasSecretFields } else { false }
  }

  /// The work that has yet to be done before the lock is taken.
  package var preparation: Preparation? { parts.preparation }

  /// Does the work that is too slow for the writer lock. This is skipped for a caller whom `access` rejects: the
  /// decider later refuses them, or returns the original result if the command is a retry.
  package mutating func prepare(with lookup: Lookup) throws {
    guard let preparation, case .command(let command, _) = body else { return }
    let isAdmitted = try lookup.read { context in
      do { try command.plan.checkAccess(in: context) } catch is Refusal { return false }
      return true
    }
    prepared = try isAdmitted ? preparation(lookup) : ()
  }

  /// Prefetches the request into this core's cache, since another core usually created it.
  func prefetch() {
    let start = Unmanaged.passUnretained(parts).toOpaque()
    for offset in stride(from: 0, through: 256, by: 64) { Platform.prefetch(start + offset) }
  }

  /// Validates a generated command or query by the same rules as JSON.
  package init(_ message: some Message, _ envelope: Envelope) throws {
    try self.init(message, type(of: message).plan, envelope)
  }

  fileprivate init(_ value: any Sendable, _ plan: MessagePlan, _ envelope: Envelope) throws {
    self = try ByteWriter.withScratch { cbor in
      let message = try plan.bind(value, writing: &cbor)
      try envelope.checkIDs()
      return try Request(message, cbor: cbor.bytes, envelope)
    }
  }

  init(_ message: BoundMessage, cbor: Bytes, _ envelope: Envelope) throws {
    switch message {
    case .query(let query):
      parts = Parts(.query(query, content: try Self.content(cbor, of: query.plan, envelope)), envelope)
    case .command(let command):
      parts = Parts(.command(command, content: try Self.content(cbor, of: command.plan, envelope)), envelope)
    }
  }

  /// Each part is a separate command. The first gets `id`; the others get `id#2` and so on, which no caller can send.
  package init(together parts: [Request], id: String?) {
    let numbered = parts.enumerated().map { index, part in
      guard case .command(let command, let content) = part.body else { return part }
      var (part, envelope) = (part, part.envelope)
      envelope.id = id.map { index == 0 ? $0 : "\($0)#\(index + 1)" }
      part.parts = Parts(
        .command(command, content: content + parts.count.cbor), envelope, prepared: part.prepared)
      return part
    }
    self.parts = Parts(.together(numbered), Envelope(parts.first?.envelope.caller ?? .anonymous))
  }

  /// The canonical form of a message: its fields as sent, before defaults are applied. A command's secrets
  /// are left out.
  private static func content(_ cbor: Bytes, of plan: MessagePlan, _ envelope: Envelope) throws -> [UInt8] {
    try ByteWriter.collect { content in
      plan.schema.borrowedName.write(cbor: &content)
      envelope.at.write(cbor: &content)
      envelope.zone.write(cbor: &content)
      guard plan.isCommand, plan.schema.hasSecretFields else { return content.append(cbor) }
      try plan.schema.write(
        Fields(cbor, of: plan.schema), keeping: { !$0.traits.contains(.secret) }, to: &content)
    }
  }

  /// The fields in a message's content, which follow its name, its time and its zone.
  static func fields(inContent content: Bytes, of schema: Schema) throws -> Fields {
    var reader = ByteReader(content)
    for _ in 0..<3 { try reader.skipItem() }
    return try Fields(&reader, of: schema)
  }
}

extension Refusal {
  static func idReused(_ id: String) -> Refusal {
    Refusal(
      .idReused, reason: "id_reused",
      message: "Id '\(id)' was used for other content. Give this command a new 'id'.")
  }
}

extension Request {
  package func answer(in views: ViewState, at position: Int, archive: any EventArchive, clock: Timestamp)
    throws -> Outcome
  {
    guard case .query(let query, _) = body else {
      throw Refusal.invalid("read_only", "Only queries can be answered here, not commands.")
    }
    try envelope.checkTime(clock: clock)
    let transaction = views.transaction
    if envelope.caller != .operator, !query.plan.access.isTrusted { transaction.meter = .limitedQuery }
    defer { transaction.meter = .unlimited }
    let result = try query.checkedAnswer(in: Context(envelope, clock: clock, views: views, archive: archive))
    // Rethrows the work limit's refusal if the query caught it, since the query then saw only some of its rows.
    try transaction.meter.count(rows: 0)
    return Outcome(position: position, isDuplicate: false, events: 0, result: result)
  }
}

extension Catalog {
  /// Validates a typed command or query of one of the features by the same rules as JSON.
  package func request(_ value: any Sendable, _ envelope: Envelope) throws -> Request {
    try Request(value, plan(of: value), envelope)
  }
}

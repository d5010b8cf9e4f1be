import TallybookLog

/// What goes with any command or query.
package struct Envelope: Sendable {
  package var caller: Caller
  var commandID: CommandID?
  package var at: Timestamp?
  package var zone: Zone?

  package init(_ caller: Caller, id: String? = nil, at: Timestamp? = nil, zone: Zone? = nil) {
    self.caller = caller
    commandID = id.map(CommandID.init(_:))
    self.at = at
    self.zone = zone
  }

  /// The command's idempotency key.
  package var id: String? {
    get { commandID?.description }
    set { commandID = newValue.map(CommandID.init(_:)) }
  }

  var sender: Sender {
    switch caller {
    case .operator: .operator
    case .anonymous, .display: .anonymous
    case .user(let user): .user(user.rawValue)
    }
  }

  /// How far ahead of the clock `at` may lie, for devices whose own runs fast.
  private static let leadMinutes = 5

  /// A line's ids are checked as it is read.
  fileprivate func checkIDs() throws {
    if case .text(let id) = commandID, !id.isID {
      throw Refusal.invalid("bad_value", "Field 'id' must be \(String.idRule).")
    }
    guard caller.user?.rawValue.isID != false else {
      throw Refusal.invalid("bad_value", "Field 'actor' must be \(String.idRule).")
    }
  }

  func checkTime(clock: Timestamp) throws {
    guard let at else { return }
    guard at <= clock.adding(minutes: Self.leadMinutes) else {
      throw Refusal.invalid(
        "at_in_future",
        "Field 'at' may lie \(Self.leadMinutes) minutes ahead of the clock (\(clock)) at most.")
    }
    guard Timestamp.supported.contains(at) else {
      throw Refusal.invalid("bad_value", "Field 'at' lies before the year 1.")
    }
  }
}

/// A command or query whose fields have passed validation.
package struct Request: Sendable {
  enum Body {
    /// With what a retry is compared by.
    case command(any Decidable, content: [UInt8])
    case query(any Answerable)
    /// Commands that land all or not at all, each prepared.
    case together([Request])
  }

  /// All in one object, since a request is handed on many times, and a copy then counts one reference.
  private final class Parts: Sendable {
    let body: Body
    let envelope: Envelope
    let prepared: (any Sendable)?
    /// A command's type, and its preparation. Asking the command would fetch it from memory.
    let kind: Any.Type?
    let preparation: Preparation?

    init(_ body: Body, _ envelope: Envelope, prepared: (any Sendable)? = nil) {
      (self.body, self.envelope, self.prepared) = (body, envelope, prepared)
      if case .command(let command, _) = body {
        (kind, preparation) = (type(of: command), prepared == nil ? command.preparation : nil)
      } else {
        (kind, preparation) = (nil, nil)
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

  package var isCommand: Bool {
    guard parts.kind == nil else { return true }
    return if case .query = body { false } else { true }
  }

  /// The work that has yet to be done before the lock is taken.
  package var preparation: Preparation? { parts.preparation }

  /// Whether the command's `access` lets its caller in.
  func admitsCaller(in context: Context) throws -> Bool {
    guard case .command(let command, _) = body else { return true }
    do { try type(of: command).access.check("", in: context) } catch is Refusal { return false }
    return true
  }

  var errand: Errand? {
    guard let kind = parts.kind, let user = parts.envelope.caller.user else { return nil }
    return Errand(kind, about: user.rawValue)
  }

  /// Says that it will soon be run. Another core has made it, as a rule.
  func prefetch() {
    let start = Unmanaged.passUnretained(parts).toOpaque()
    for offset in stride(from: 0, through: 256, by: 64) { Platform.prefetch(start + offset) }
  }

  /// A typed command or query, held to the same rules as JSON.
  package init(_ message: some Message, _ envelope: Envelope) throws {
    let cbor = message.cbor
    try type(of: message).schema.validate(cbor)
    try envelope.checkIDs()
    if let command = message as? any Decidable {
      try self.init(command, cbor: cbor, envelope)
    } else if let query = message as? any Answerable {
      self.init(query: query, envelope)
    } else {
      throw Refusal.invalid("unknown_name", "\(type(of: message)) is neither a command nor a query.")
    }
  }

  init(query: any Answerable, _ envelope: Envelope) { parts = Parts(.query(query), envelope) }

  /// Each part is a command in its own right. Its id is one that no caller can spell, but for the first's.
  init(together parts: [Request], id: String?) {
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

  init<Command: Decidable>(_ command: Command, cbor: [UInt8], _ envelope: Envelope) throws {
    // The canonical form holds the fields as sent, before any default, and no secret.
    let content = try ByteWriter.collect { content in
      Command.schema.name.write(cbor: &content)
      envelope.at.write(cbor: &content)
      envelope.zone.write(cbor: &content)
      guard Command.schema.hasSecretFields else { return content.append(cbor) }
      try cbor.withUnsafeBytes {
        try Command.schema.write(Fields($0), keeping: { !$0.traits.contains(.secret) }, to: &content)
      }
    }
    parts = Parts(.command(command, content: content), envelope)
  }
}

extension Refusal {
  static func idReused(_ id: String) -> Refusal {
    Refusal(
      .idReused, reason: "id_reused",
      message: "Id '\(id)' was used for other content. Give this command a new 'id'.")
  }
}

/// What came of a request that was not refused.
package struct Outcome: Sendable {
  /// The command's last event, or the position that the query saw.
  package let position: Int
  package let isDuplicate: Bool
  /// How many events the command emitted; none for a query, a duplicate, or a command that changed nothing.
  package let events: Int
  package let result: (any SchemaValue)?
  /// For commands that were sent together, what came of each.
  var parts: [Outcome] = []

  package func resultJSON() throws -> JSON { try result?.json() ?? .object([]) }
}

package typealias Reply = Result<Outcome, Refusal>

extension Refusal {
  /// What a caller is told of any error.
  package init(_ error: any Error) {
    switch error {
    case let refusal as Refusal: self = refusal
    case let failure as StoreError:
      self.init(.unavailable, reason: "store_\(failure.kind)", message: failure.description)
    case let failure as FoldFailure:
      self =
        failure.cause as? Refusal
        ?? Refusal(.unavailable, reason: "fold_failed", message: failure.description)
    case let fault as Malformed:
      self.init(
        .unavailable, reason: "views_damaged", message: "A view cannot be read, for \(fault). Rebuild it.")
    default: self.init(.unavailable, reason: "failed", message: "\(error)")
    }
  }
}

extension [Result<Request, Refusal>] {
  /// A reply for each: from `perform` for those that were read, and its refusal for each that was not.
  package func replies(from perform: ([Request]) -> [Reply]) -> [Reply] {
    var requests: [Request] = []
    requests.reserveCapacity(count)
    for case .success(let request) in self { requests.append(request) }
    let replies = perform(requests)
    guard requests.count < count else { return replies }
    var rest = replies[...]
    return map { $0.flatMap { _ in rest.removeFirst() } }
  }
}

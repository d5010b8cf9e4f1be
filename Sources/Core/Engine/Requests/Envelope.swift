import TallybookLog

/// The caller and the options that accompany any command or query.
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

  /// How far ahead of the book's clock `at` may be, to allow for devices whose clocks run fast.
  private static let leadMinutes = 5

  /// Checks the ids of a typed request. Those of a JSON line are checked during parsing.
  func checkIDs() throws {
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

extension Context {
  convenience init(_ envelope: Envelope, clock: Timestamp, views: ViewState, archive: any EventArchive) {
    self.init(envelope.caller, now: envelope.at ?? clock, zone: envelope.zone, views: views, archive: archive)
  }
}

extension Log: EventArchive {
  package func withEvent<Result>(at position: Int, _ body: (String, Int, Bytes) throws -> Result?) throws
    -> Result?
  {
    try read { try $0.record(.event(position)).event.flatMap { try body($0.type, $0.version, $0.clear) } }
  }
}

import Tallybook

/// A command or query as it is offered over HTTP, where a few have other fields than in the library.
final class Endpoint: Sendable {
  static let time = Field(29, "at", .time, "When it happened. By default the server's clock.")
  static let zone = Field(
    28, "zone", .zone, "The zone for the local day and hour. By default the user's own.")
  static let minPosition = Field(
    27, "minPosition", .integer(0...(1 << 53)), "A position to wait for, up to 5 seconds, before answering.")

  /// Throws if the caller may not ask a query with these fields, for a reason that only the server knows.
  typealias QueryGuard = @Sendable (JSON, Principal) throws -> Void

  private let message: MessagePlan
  let queryGuard: QueryGuard?
  let isCommand: Bool
  let feature: String
  let result: Schema?
  let access: Access
  /// Its own fields.
  let schema: Schema
  /// The message's fields, plus the envelope fields that a request may set.
  let fields: [Field]

  var name: String { schema.name }

  init(_ message: MessagePlan, isCommand: Bool, of feature: String, queryGuard: QueryGuard? = nil) {
    self.message = message
    self.queryGuard = queryGuard
    self.isCommand = isCommand
    self.feature = feature
    result = message.resultType?.schema
    access = message.access
    let own = isCommand ? AuthHandler.schemaOverHTTP(of: message.schema) : message.schema
    schema = own
    // A device records health and focus while it is offline. All else goes by the server's clock.
    let takesTime =
      message.acceptsClientTime
      || message.type is any Decidable.Type && ["health", "focus"].contains(feature)
    let times = !isCommand ? [Self.minPosition] : takesTime ? [Self.time] : []
    fields = own.fields + (times + [Self.zone]).filter { own[$0.name] == nil }
  }

  /// Refuses a caller without access, before any other error can reveal details.
  func admit(_ principal: Principal) throws {
    if principal.caller == .anonymous, !access.admitsAnonymous { throw Refusal.loginRequired(for: name) }
    if case .display = principal.caller, isCommand { throw Refusal.notForDisplay }
  }

  /// Refuses the fields that no request may set.
  func admit(fields names: some Sequence<String>) throws {
    for field in names {
      guard let why = Self.withheld[field] ?? AuthHandler.withheld[name]?[field],
        !fields.contains(where: { $0.name == field })
      else { continue }
      throw Refusal.invalid("field_not_allowed", "Leave out field '\(field)': \(why).")
    }
  }

  /// The request for the core, which checks the fields.
  func request(_ fields: JSONView, id: String? = nil, from caller: Caller) throws -> Request {
    // A request cannot set these envelope values, even if a feature has a field with the same name.
    try message.request(fields, from: caller) { ($0.caller, $0.id) = (caller, id) }
  }

  func request(_ members: [JSON.Member], id: String? = nil, from caller: Caller) throws -> Request {
    try JSON.object(members).withView { try request($0, id: id, from: caller) }
  }

  private static let withheld = [
    "actor": "the token says who acts",
    "at": "this goes by the server's clock, unlike health and focus commands",
    "id": "a command's id goes in the header 'Idempotency-Key'",
    "command": "the path names it", "query": "the path names it",
  ]
}

/// Every endpoint of a book.
struct Endpoints: Sendable {
  let all: [Endpoint]
  let catalog: Catalog
  private let commands: [String: Endpoint]
  private let queries: [String: Endpoint]

  init(_ catalog: Catalog, queryGuards: [String: Endpoint.QueryGuard] = [:]) {
    self.catalog = catalog
    all = catalog.vocabularies.flatMap { feature in
      feature.commands.map { Endpoint($0, isCommand: true, of: feature.name) }
        + feature.queries.map {
          Endpoint($0, isCommand: false, of: feature.name, queryGuard: queryGuards[$0.schema.name])
        }
    }
    commands = Dictionary(uniqueKeysWithValues: all.filter(\.isCommand).map { ($0.name, $0) })
    queries = Dictionary(uniqueKeysWithValues: all.filter { !$0.isCommand }.map { ($0.name, $0) })
  }

  func has(_ name: String) -> Bool { commands[name] ?? queries[name] != nil }

  func named(_ name: String, isCommand: Bool) throws -> Endpoint {
    if let endpoint = (isCommand ? commands : queries)[name] { return endpoint }
    // Let the catalog throw its error for an unknown name.
    if isCommand { _ = try catalog.command(named: name) } else { _ = try catalog.query(named: name) }
    preconditionFailure("Each of the catalog's names has an endpoint.")
  }
}

extension [Field] {
  /// Converts a query string into JSON members. A list repeats its name, and an object is given as JSON.
  func members(from arguments: [(name: String, value: String)]) -> [JSON.Member] {
    var members: [JSON.Member] = []
    for (name, word) in arguments {
      let shape = first { $0.name == name }?.shape
      guard case .list(let element, _) = shape else {
        members.append(JSON.Member(name, shape?.json(fromWord: word) ?? .string(word)))
        continue
      }
      if members.contains(where: { $0.name == name }) { continue }
      members.append(
        JSON.Member(
          name, .array(arguments.filter { $0.name == name }.map { element.json(fromWord: $0.value) })))
    }
    return members
  }
}

extension Shape {
  /// Invalid JSON is passed on as text, so that validation can say what was expected.
  fileprivate func json(fromWord word: String) -> JSON {
    switch self {
    case .text, .id, .choice, .formatted, .time, .date: .string(word)
    default: (try? JSON(parsing: word)).flatMap { $0.isNull ? nil : $0 } ?? .string(word)
    }
  }
}

extension [JSON.Member] {
  /// Removes a field, and gives its checked value.
  mutating func take<Value: CBORCoded>(_ field: Field, as _: Value.Type) throws -> Value? {
    let given = filter { $0.name == field.name }
    guard !given.isEmpty || field.isRequired else { return nil }
    removeAll { $0.name == field.name }
    _ = try Schema("", "", [field]).validated(given)
    return try given.first.flatMap {
      $0.value.isNull ? nil : try field.shape.decode($0.value, named: field.name)
    }
  }
}

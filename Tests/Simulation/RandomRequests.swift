import Tallybook

/// Seeded requests drawn from the schemas alone, so that a new feature is covered without a word here.
/// Ids come from small pools, so that requests meet, and every text holds a marker of its own.
package struct RandomRequests {
  package static let users: [UserID] = ["user1", "user2", "user3", "user4", "user5"]

  /// What times and dates lie around.
  package var now: Timestamp
  /// How many values in a hundred are at an end of what their schema allows.
  package var daring = 0
  /// After so many commands, a new id enters each pool and the oldest leaves it.
  package var turnover = 500
  /// By name, as all of these are.
  package let commands: [MessagePlan]
  package let queries: [MessagePlan]
  private var random: SeededRandom
  private var step = 0
  /// All have as many digits, so that none is the start of another.
  private var markers = 10_000

  package init(_ catalog: Catalog, seed: UInt64, now: Timestamp) {
    commands = catalog.commands.sorted { $0.key < $1.key }.map(\.value)
    queries = catalog.queries.sorted { $0.key < $1.key }.map(\.value)
    random = SeededRandom(seed: seed)
    self.now = now
  }

  /// The operator's commands that set the stage: the users, of whom the last is an admin, at a show.
  package mutating func opening() -> [any Decidable] {
    var commands: [any Decidable] = Self.users.map { RegisterUser(user: $0, username: marker()) }
    commands.append(SetUserRole(user: "user5", role: .admin))
    commands.append(ScheduleShow(show: "show0", title: "Live", starts: now, ends: now.adding(days: 30)))
    return commands + Self.users.map { AdmitToShow(show: "show0", user: $0) }
  }

  /// One of these commands, which may well be refused.
  package mutating func command(among commands: [MessagePlan]) -> JSON {
    step += 1
    let command = random.pick(commands)
    let actor = command.access.description == "users" ? random.pick(Self.users) : nil
    return line(
      "command", command.schema, actor: actor, extra: random.chance(50) ? [JSON.Member("id", "k\(step)")] : []
    )
  }

  /// A query at a fixed time, as the operator and as a user would ask it.
  package mutating func askings(of query: MessagePlan) -> [JSON] {
    [nil, random.pick(Self.users)].map {
      line("query", query.schema, actor: $0, extra: [JSON.Member("at", "\(now)")])
    }
  }

  package mutating func askingsOfEveryQuery() -> [JSON] { queries.flatMap { askings(of: $0) } }

  /// A query that names the same things as a command, so that the command may well change its answer.
  mutating func asking(about command: JSON) -> JSON {
    func ids(of query: MessagePlan) -> [(name: String, value: JSON)] {
      query.schema.fields.compactMap { field in
        let value = command[field.name] ?? (field.name == "user" ? command["actor"] : nil)
        return value.map { (field.name, $0) }
      }
    }
    let related = queries.filter { !ids(of: $0).isEmpty }
    let query = random.pick(related.isEmpty || random.chance(25) ? queries : related)
    let asking = line("query", query.schema, actor: nil, extra: [JSON.Member("at", "\(now)")])
    let actor = random.chance(50) ? command["actor"] : nil
    return ids(of: query).reduce(asking.with("actor", actor ?? .null)) { $0.with($1.name, $1.value) }
  }

  /// The fields of an event of `owner`, with a marker in every personal text and in no other.
  /// Its ids are new, or from the `earlier` events, so that it finds what it changes.
  package mutating func event(_ schema: Schema, of owner: UserID, after earlier: [ListedEvent]) -> [JSON
    .Member]
  {
    let partner = schema.fields.filter { $0.traits.contains(.owner) }.dropFirst().first?.name
    return schema.fields.compactMap { field in
      var value = value(field.shape, named: field.name)
      let seen = earlier.compactMap { $0.data[field.name] }
      switch field.shape {
      case .id(of: "user"): return JSON.Member(field.name, field.name == partner ? "user2" : "\(owner)")
      case .id: value = seen.isEmpty ? "injected" : random.pick(seen)
      case .formatted where !seen.isEmpty: value = random.pick(seen)
      case .text where !field.isPersonal: value = "plain"
      default: break
      }
      return field.isRequired || field.isPersonal ? JSON.Member(field.name, value) : nil
    }
  }

  private mutating func line(_ kind: String, _ schema: Schema, actor: UserID?, extra: [JSON.Member]) -> JSON {
    let head =
      [JSON.Member(kind, .string(schema.name))] + (actor.map { [JSON.Member("actor", "\($0)")] } ?? [])
    return .object(head + extra + members(schema))
  }

  package mutating func members(_ schema: Schema) -> [JSON.Member] {
    schema.fields.compactMap { field in
      var isNewID = false
      if case .id = field.shape { isNewID = true }
      let isSkipped =
        field.name == "after" || field.traits.contains(.secret) || !random.chance(isNewID ? 85 : 45)
      return field.isRequired || !isSkipped
        ? JSON.Member(field.name, value(field.shape, named: field.name)) : nil
    }
  }

  private mutating func marker() -> String {
    markers += 1
    return "marker\(markers)x"
  }

  private mutating func id(of kind: String) -> String {
    if kind == "user" { return random.pick(Self.users).rawValue }
    return kind == "show" && random.chance(70)
      ? "show0" : "\(kind)\(max(1, step / turnover + random.int(0...2)))"
  }

  private mutating func value(_ shape: Shape, named name: String) -> JSON {
    if daring > 0, random.chance(daring), let extreme = shape.extremes.randomElement(using: &random) {
      return extreme
    }
    switch shape {
    case .boolean: return .boolean(random.chance(50))
    case .integer(let range):
      let number = random.int(0...(["choice", "correct"].contains(name) ? 1 : 20))
      return JSON(min(max(number, range?.lowerBound ?? 0), range?.upperBound ?? .max))
    case .amount(let range):
      return .number(min(Amount(random.int(1...400)), range?.upperBound ?? 400).description)
    case .number: return JSON(random.int(1...3))
    case .text where name == "email": return "\(marker())@example.org"
    case .text where ["image", "photo", "link", "links", "banner"].contains(name):
      return "https://example.org/\(marker())"
    case .text where name == "next": return "8102"
    case .text: return .string(marker())
    case .id(let kind): return .string(id(of: kind))
    case .choice(let names): return .string(random.pick(names))
    case .formatted(let examples, _):
      let (kind, place) = random.pick(examples).kindAndID
      return .string(
        place.map { kind + ":" + ($0.first?.isLetter == true ? id(of: $0.lowercased()) : $0) } ?? kind)
    case .time:
      return
        "\(now.adding(minutes: ["end", "ends", "until"].contains(name) ? random.int(0...4) : -random.int(1...2000)))"
    case .date: return "\(Zone.utc.date(at: now).advanced(by: name == "to" ? 0 : -random.int(0...3)))"
    case .list(let element, let count):
      return .array(
        (0..<max(count?.lowerBound ?? 0, random.int(1...2))).map { _ in value(element, named: name) })
    case .map(let keys, let values):
      return [value(keys, named: name).string ?? "": value(values, named: name)]
    case .record(let schema): return .object(members(schema))
    }
  }
}

extension Shape {
  /// The values at the ends of what it allows, where sums overflow and keys outgrow their room.
  fileprivate var extremes: [JSON] {
    func ends<Bound>(_ range: ClosedRange<Bound>) -> [String] {
      ["\(range.lowerBound)", "\(range.upperBound)"]
    }
    return switch self {
    case .integer(let range): ends(range ?? .min ... .max).map(JSON.number)
    case .amount(let range): ends(range ?? -9_000_000_000_000_000...9_000_000_000_000_000).map(JSON.number)
    case .number(let range): ends(range ?? -1e308...1e308).map(JSON.number)
    case .time: ends(Timestamp.supported).map(JSON.string)
    case .date: ["0001-01-01", "9999-12-31"]
    // This one character becomes eighteen when it is normalized.
    case .text(let length, let bytes):
      [
        "", "\0",
        .string(
          String(repeating: "\u{fdfa}", count: min(length?.upperBound ?? 170, (bytes ?? 510) / 3, 170))),
      ]
    default: []
    }
  }
}

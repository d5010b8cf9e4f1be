/// Everything that a book's features declare, indexed for lookup.
///
/// Sendable because nothing in it changes after `init`.
package final class Catalog: @unchecked Sendable {
  let features: [Feature]
  let featureIDs: [ObjectIdentifier]
  /// Whether the features were chosen with `only:`.
  package let isSelection: Bool
  let gates: [Gate]
  /// By the type of the command.
  let guards: [ObjectIdentifier: [CommandGuard]]
  package private(set) var commands: [String: MessagePlan] = [:]
  package private(set) var queries: [String: MessagePlan] = [:]
  /// In the order of folding. The first is the engine's own projection.
  @exclusivity(unchecked) package private(set) var projections: [ProjectionPlan] = []
  /// The tables of all projections, in their order.
  package private(set) var tables: [TablePlan] = []
  private var tableNames: Set<String> = []
  private let suspensions: [any Foldable.Type]

  /// Each feature's commands and then its queries.
  package let messages: [MessagePlan]
  private let messagesByName: HashIndex
  private let messagesByType: HashIndex
  private let events: [EventPlan]
  /// The events that an embedder has declared as `Codable` types.
  package let ownEvents: [EventPlan]
  private let eventsByName: HashIndex
  private let eventsByType: HashIndex
  /// There are few projections, so a linear search is faster than hashing.
  @exclusivity(unchecked) private var projectionTypes: [ObjectIdentifier] = []

  /// What is wrong with the features' declarations.
  private var mistakes: [String]

  /// Also includes the features that the listed features require.
  package init(_ listed: [Feature]) {
    let features = listed.resolved
    self.features = [.core] + features
    featureIDs = features.map(\.links.id)
    isSelection = listed.isSelection
    guards = Dictionary(grouping: features.flatMap(\.links.guards)) { ObjectIdentifier($0.command) }
    gates = features.compactMap(\.gate)
    let vocabularies = self.features.map(\.vocabulary)
    let eventTypes = vocabularies.flatMap(\.events)
    messages = vocabularies.flatMap { $0.commands + $0.queries }
    messagesByName = HashIndex(messages.map(\.schema.borrowedName.hash))
    messagesByType = HashIndex(messages.map { Self.hash($0.type) })
    events = eventTypes.map { $0.makePlan($0) }
    ownEvents = events.filter { $0.shape != nil }
    eventsByName = HashIndex(events.map(\.schema.borrowedName.hash))
    eventsByType = HashIndex(events.map { Self.hash($0.type) })
    suspensions = eventTypes.compactMap { $0.suspending }
    mistakes =
      messages.compactMap { plan in plan.mistake.map { "\(plan.type): \($0)" } }
      + eventTypes.compactMap { event in event.mistake.map { "\(event.type): \($0)" } }
    mistakes += features.linkMistakes
    for plan in messages {
      let name = plan.schema.name
      let clash =
        plan.isCommand ? commands.updateValue(plan, forKey: name) : queries.updateValue(plan, forKey: name)
      if clash != nil { mistakes.append("Two \(plan.isCommand ? "commands" : "queries") are named \(name).") }
    }
    for plan in events where event(named: plan.schema.borrowedName, version: plan.version) !== plan {
      mistakes.append("Two events are named \(plan.schema.name).")
    }
    mistakes += events.linkVersions()
    for feature in self.features {
      for projection in feature.projections { add(projection, isOwn: !feature.vocabulary.isGenerated) }
    }
    if spareTables < 0 {
      mistakes.append(
        "The projections have \(tables.count) tables in all, and a book holds \(tables.count + spareTables) at most."
      )
    }
  }

  /// Throws if the features cannot be used as they are declared.
  package func check() throws {
    guard let mistake = mistakes.first else { return }
    throw StoreError(.incompatible, "A feature is declared wrongly. \(mistake)")
  }

  /// How many more tables the views have room for, not counting their two metadata tables.
  package var spareTables: Int { TableID.capacity - 2 - tables.count }

  package var vocabularies: [Vocabulary] { features.map(\.vocabulary) }

  package var boards: [any BoardProjection.Type] {
    features.flatMap(\.projections).compactMap { $0 as? any BoardProjection.Type }
  }

  func projection(named name: String) -> (any Projection.Type)? {
    features.lazy.flatMap(\.projections).first { $0.name == name }
  }

  package var allProjections: Set<Int> { Set(projections.indices) }
  package var layouts: [String: String] {
    projections.reduce(into: [:]) { layouts, projection in layouts[projection.name] = projection.layout }
  }

  package var projectionNames: [String] { projections.map(\.name) }

  package func event(named name: BorrowedText, version: Int) -> EventPlan? {
    eventsByName.first(name.hash) { events[$0].schema.borrowedName == name && events[$0].version == version }
      .map { events[$0] }
  }

  package func event(named name: String, version: Int) -> EventPlan? {
    name.withBytes { event(named: BorrowedText($0), version: version) }
  }

  package func knowsEvent(named name: BorrowedText) -> Bool {
    eventsByName.first(name.hash) { events[$0].schema.borrowedName == name } != nil
  }

  func noteUnlisted(_ event: Any.Type, foldedBy projection: Any.Type) {
    mistakes.append(
      "\(projection) folds \(event), which no feature lists among its events. "
        + "List it, or name its feature in 'requires'.")
  }

  func noteSuperseded(_ event: Any.Type, foldedBy projection: Any.Type) {
    mistakes.append("\(projection) folds \(event), an old version. Folds see only the latest.")
  }

  /// The names under which the log holds events of this type, old versions included.
  package func storedNames(of type: any BookEvent.Type) throws -> Set<String> {
    guard let plan = event(ofType: type) else { throw Refusal.unlisted(type) }
    let older = ownEvents.filter { events.successors(of: $0).contains { $0 === plan } }
    return Set((older + [plan]).map(\.schema.name))
  }

  package func message(named name: BorrowedText, isCommand: Bool) -> MessagePlan? {
    messagesByName.first(name.hash) {
      messages[$0].schema.borrowedName == name && messages[$0].isCommand == isCommand
    }
    .map { messages[$0] }
  }

  /// The plan of a typed command or query, which must be one of the features'.
  package func plan(of message: any Sendable) throws -> MessagePlan {
    let type: Any.Type = Swift.type(of: message)
    guard let index = messagesByType.first(Self.hash(type), where: { messages[$0].type == type }) else {
      throw Refusal.unlisted(type)
    }
    return messages[index]
  }

  /// Nil unless a feature lists the event.
  package func plan<Event: BookEvent>(for _: Event.Type) -> TypedEventPlan<Event>? {
    guard let plan = event(ofType: Event.self) else { return nil }
    return unsafeDowncast(plan, to: TypedEventPlan<Event>.self)
  }

  private func event(ofType type: Any.Type) -> EventPlan? {
    eventsByType.first(Self.hash(type)) { events[$0].type == type }.map { events[$0] }
  }

  private static func hash(_ type: Any.Type) -> UInt64 { UInt64(UInt(bitPattern: ObjectIdentifier(type))) }

  func index(of projection: any Projection.Type) -> Int? {
    projectionTypes.firstIndex(of: ObjectIdentifier(projection))
  }

  private func add<View: Projection>(_: View.Type, isOwn: Bool) {
    if !View.name.isID { mistakes.append("The name of \(View.self) must be \(String.idRule).") }
    if projections.contains(where: { $0.name == View.name }) {
      mistakes.append("Two projections are named \(View.name).")
    }
    var declared = Tables()
    _ = View(&declared)
    var layout: String?
    do { layout = try isOwn ? declared.layout() : nil } catch { mistakes.append("\(View.self): \(error)") }
    let plan = ProjectionPlan(
      name: View.name, version: View.version, layout: layout,
      tables: tables.count..<tables.count + declared.plans.count)
    projectionTypes.append(ObjectIdentifier(View.self))
    for table in declared.plans.map({ $0.qualified(by: View.name) }) {
      if !tableNames.insert(table.name).inserted { mistakes.append("Two tables are named \(table.name).") }
      tables.append(table)
    }

    let on = Folds<View>(catalog: self, projection: projections.count, firstTable: plan.tables.lowerBound)
    projections.append(plan)
    View.fold(on)
    on.erasure(of: declared.plans)
    for event in suspensions { on.suspension(event, of: declared.plans) }
  }
}

package struct ProjectionPlan {
  package let name: String
  package let version: Int
  /// For an embedder's projection, a digest of its tables and their types. A standard projection has none,
  /// and raises its version instead.
  package let layout: String?
  package let tables: Range<Int>
}

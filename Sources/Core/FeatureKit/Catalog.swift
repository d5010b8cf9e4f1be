/// All that a book's features declare, arranged for looking up.
///
/// Sendable because nothing in it changes after `init`.
package final class Catalog: @unchecked Sendable {
  let features: [Feature]
  let gates: [Gate]
  package private(set) var commands: [String: any Decidable.Type] = [:]
  package private(set) var queries: [String: any Answerable.Type] = [:]
  /// In the order of folding; the first is the engine's own.
  @exclusivity(unchecked) package private(set) var projections: [ProjectionPlan] = []
  /// The tables of all projections, in their order.
  package private(set) var tables: [TablePlan] = []
  private var messageTypes: Set<ObjectIdentifier> = []
  private var tableNames: Set<String> = []
  private var suspensions: [any Foldable.Type] = []

  @exclusivity(unchecked) private var eventsByName: [String: [EventPlan]] = [:]
  @exclusivity(unchecked) private var eventsByType: [ObjectIdentifier: EventPlan] = [:]
  /// They are few, so a search is quicker than a hash.
  @exclusivity(unchecked) private var projectionTypes: [ObjectIdentifier] = []

  /// What is wrong with the features' declarations.
  private var mistakes: [String]

  /// Features come after those that they build on.
  package init(_ features: [Feature]) {
    self.features = [.core] + features
    gates = features.compactMap(\.gate)
    mistakes = features.flatMap(\.adapters).compactMap { $0.mistake }
    for feature in self.features {
      for command in feature.vocabulary.commands {
        let clash = commands.updateValue(command, forKey: command.schema.name)
        if clash != nil { mistakes.append("Two commands are named \(command.schema.name).") }
      }
      for query in feature.vocabulary.queries {
        let clash = queries.updateValue(query, forKey: query.schema.name)
        if clash != nil { mistakes.append("Two queries are named \(query.schema.name).") }
      }
      for event in feature.vocabulary.events { add(event) }
    }
    messageTypes = Set(
      commands.values.map { ObjectIdentifier($0) } + queries.values.map { ObjectIdentifier($0) })
    for projection in self.features.flatMap(\.projections) { add(projection) }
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

  /// How many more tables the views have room for, beside the two that describe them.
  package var spareTables: Int { TableID.capacity - 2 - tables.count }

  package var vocabularies: [Vocabulary] { features.map(\.vocabulary) }

  var boards: [any BoardProjection.Type] {
    features.flatMap(\.projections).compactMap { $0 as? any BoardProjection.Type }
  }

  func projection(named name: String) -> (any Projection.Type)? {
    features.lazy.flatMap(\.projections).first { $0.name == name }
  }

  package var allProjections: Set<Int> { Set(projections.indices) }
  package var projectionNames: [String] { projections.map(\.name) }

  package func event(named name: String, version: Int) -> EventPlan? {
    eventsByName[name]?.first { $0.version == version }
  }

  package func knowsEvent(named name: String) -> Bool { eventsByName[name] != nil }

  func knows(_ event: any Foldable.Type) -> Bool { eventsByType[ObjectIdentifier(event)] != nil }

  func noteUnlisted(_ event: Any.Type, foldedBy projection: Any.Type) {
    mistakes.append("\(projection) folds \(event), which no feature lists among its events.")
  }

  /// A typed command or query, which must be one of the features'.
  package func message(_ value: any Sendable) throws -> any Message {
    if let message = value as? any Message, messageTypes.contains(ObjectIdentifier(type(of: message))) {
      return message
    }
    guard
      let message = try (value as? any CodableCommand)?.adapted() ?? (value as? any CodableQuery)?.adapted(),
      messageTypes.contains(ObjectIdentifier(type(of: message)))
    else { throw Refusal.unlisted(type(of: value)) }
    return message
  }

  package func plan<Event: Foldable>(for _: Event.Type) -> TypedEventPlan<Event> {
    guard let plan = eventsByType[ObjectIdentifier(Event.self)] else {
      preconditionFailure("\(Event.self) is in no feature of this book.")
    }
    return unsafeDowncast(plan, to: TypedEventPlan<Event>.self)
  }

  func index(of projection: any Projection.Type) -> Int {
    guard let index = projectionTypes.firstIndex(of: ObjectIdentifier(projection)) else {
      preconditionFailure("\(projection) is in no feature of this book.")
    }
    return index
  }

  private func add<Event: Foldable>(_: Event.Type) {
    let name = Event.schema.name
    if event(named: name, version: Event.version) != nil { mistakes.append("Two events are named \(name).") }
    let plan = TypedEventPlan<Event>()
    eventsByName[name, default: []].append(plan)
    eventsByType[ObjectIdentifier(Event.self)] = plan
    if Event.suspension != nil { suspensions.append(Event.self) }
  }

  private func add<View: Projection>(_: View.Type) {
    if !View.name.isID { mistakes.append("The name of \(View.self) must be \(String.idRule).") }
    if projections.contains(where: { $0.name == View.name }) {
      mistakes.append("Two projections are named \(View.name).")
    }
    var declared = Tables()
    _ = View(&declared)
    let plan = ProjectionPlan(
      name: View.name, version: View.version, tables: tables.count..<tables.count + declared.plans.count)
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
  package let tables: Range<Int>
}

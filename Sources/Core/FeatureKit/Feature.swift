/// A part of the domain: its commands, queries, events and projections.
/// The engine itself knows only users and their erasure.
public struct Feature: Sendable {
  var vocabulary: Vocabulary
  var links = Links()
  let projections: [any Projection.Type]
  let due: (@Sendable (DecisionContext) throws -> Void)?
  let afterLostHistory: (@Sendable (DecisionContext) throws -> Void)?
  let rewording: Rewording?
  let gate: Gate?
  /// Emits the events that must precede a user's erasure, such as the handover of the user's groups.
  let beforeErasure: (@Sendable (UserID, DecisionContext) throws -> Void)?

  /// A feature of your own. A book refuses to open if one of its types is declared wrongly.
  ///
  /// - Parameters:
  ///   - name: Its heading in `tally help`.
  ///   - requirements: The features whose commands, queries, events or projections it uses. A book that has this
  ///     feature has those too, even if it is opened with `only:`.
  ///   - commands: What can be sent.
  ///   - queries: What can be asked.
  ///   - events: What its commands emit, with every older version that a log may hold.
  ///   - projections: Folds of these events, of the standard ones, and of those of other features.
  ///   - guards: Rules that it adds to the commands of other features.
  ///   - due: Runs at each `tick`, and emits the events that are due by the context's `now`.
  ///   - afterLostHistory: Runs at the end of a restore that has lost later events, or may have. It emits
  ///     events to revoke whatever the lost events may have revoked, such as every token that the feature has
  ///     issued.
  public init(
    _ name: String, requires requirements: [Feature] = [], commands: [any DecidableCommand.Type] = [],
    queries: [any AnswerableQuery.Type] = [], events: [any FoldableEvent.Type] = [],
    projections: [any Projection.Type] = [], guards: [CommandGuard] = [],
    due: (@Sendable (DecisionContext) throws -> Void)? = nil,
    afterLostHistory: (@Sendable (DecisionContext) throws -> Void)? = nil
  ) {
    let vocabulary = Vocabulary(
      name: name, commands: commands.map { $0.listedPlan }, queries: queries.map { $0.listedPlan },
      events: events.map { $0.listedType })
    self.init(vocabulary, projections: projections, due: due, afterLostHistory: afterLostHistory)
    (links.requirements, links.guards) = (requirements, guards)
  }

  package init(
    _ vocabulary: Vocabulary, projections: [any Projection.Type] = [],
    due: (@Sendable (DecisionContext) throws -> Void)? = nil, rewording: Rewording? = nil, gate: Gate? = nil,
    beforeErasure: (@Sendable (UserID, DecisionContext) throws -> Void)? = nil,
    afterLostHistory: (@Sendable (DecisionContext) throws -> Void)? = nil
  ) {
    self.vocabulary = vocabulary
    self.projections = projections
    self.due = due
    self.rewording = rewording
    self.gate = gate
    self.beforeErasure = beforeErasure
    self.afterLostHistory = afterLostHistory
  }
}

/// A feature's commands, queries and events. Those of a standard feature are generated from its schemas.
package struct Vocabulary: Sendable {
  package let name: String
  package internal(set) var commands: [MessagePlan]
  package internal(set) var queries: [MessagePlan]
  package let events: [EventType]

  /// A generated feature's projections have versions, so their rows need not be probed for changes at every start.
  var isGenerated: Bool {
    events.contains { $0.type is any GeneratedMessage.Type }
      || queries.contains { $0.type is any GeneratedMessage.Type }
  }
}

extension Vocabulary {
  package init(
    _ name: String, commands: [any Decidable.Type], queries: [any Answerable.Type],
    events: [any Foldable.Type]
  ) {
    self.init(
      name: name, commands: commands.map { $0.plan }, queries: queries.map { $0.plan },
      events: events.map { $0.eventType })
  }
}

extension Vocabulary {
  /// For a feature with `Codable` commands whose events need traits that only a schema can declare.
  package init(_ name: String, commands: [any CodableCommand.Type], events: [any Foldable.Type]) {
    self.init(
      name: name, commands: commands.map { $0.plan }, queries: [], events: events.map { $0.eventType })
  }
}

extension Feature {
  static let core = Feature(.core, projections: [CoreProjection.self])
}

extension DecisionContext {
  /// Runs each feature's `afterLostHistory`, to revoke again whatever the lost events may have revoked.
  package func settleLostHistory() throws {
    for feature in views.catalog.features { try feature.afterLostHistory?(self) }
  }
}

extension Tick {
  package static let access = Access.operator

  package func decide(in context: DecisionContext) throws {
    for feature in context.views.catalog.features {
      guard let due = feature.due else { continue }
      try context.runDueWork(of: feature.vocabulary.name) { try due(context) }
    }
  }
}

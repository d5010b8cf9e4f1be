/// Tables that are folded from the log, and can be thrown away and folded again.
///
/// A fold reads its event and its own tables, and nothing else. It checks no rules and has no side effects.
/// After a user is erased, a replay sees that user's events with blank personal fields, followed by the
/// erasure. The replay must end with the same rows as the original fold.
public protocol Projection: SendableMetatype {
  /// What `tally status` and `tally rebuild` call it, spelled like an id.
  static var name: String { get }
  /// Raise it with any change to the folds: the projection then rebuilds itself, as it does when its tables change.
  static var version: Int { get }

  /// Declares the projection's tables, always in the same order.
  init(_ tables: inout Tables)

  /// Says what each event changes.
  static func fold(_ on: Folds<Self>)

  /// Removes an erased user's data. Afterwards the engine deletes their rows in `owned` tables and boards.
  mutating func erase(_ user: UserID) throws
}

extension Projection {
  /// Does nothing by default, which is enough if users' data is only in `owned` tables and boards.
  public func erase(_ user: UserID) {}
}

/// Where and when an event stands in the log.
public struct Stamp {
  /// The event's position in the log. You can use it as a serial number for whatever the event creates.
  public let position: Int
  /// When it happened.
  public let at: Timestamp
  /// When it was written.
  public let recordedAt: Timestamp
  /// Whether its personal fields are blank, since an owner has been erased.
  public let isBlank: Bool

  package init(position: Int, at: Timestamp, recordedAt: Timestamp, isBlank: Bool) {
    (self.position, self.at, self.recordedAt, self.isBlank) = (position, at, recordedAt, isBlank)
  }
}

/// Collects a projection's folds: `on(PostPublished.self) { feeds, event, stamp in … }`.
public struct Folds<View: Projection> {
  let catalog: Catalog
  let projection: Int
  let firstTable: Int
  var requiresEvents = true

  /// Use this for the events of features that a book may lack. The fold is ignored if no feature lists its
  /// event.
  package var ifListed: Folds {
    Folds(catalog: catalog, projection: projection, firstTable: firstTable, requiresEvents: false)
  }

  /// Says what an event changes. It may be a standard event, or one of any feature of the book.
  public func callAsFunction<Event: BookEvent>(
    _: Event.Type, _ fold: @escaping @Sendable (inout View, Event, Stamp) throws -> Void
  ) {
    add(Event.self) { [projection] event, stamp, views in
      try fold(&views.box(at: projection).view, event, stamp)
    }
  }

  /// Runs an event's fold in steps, for as long as `step` returns true. Use this for an event that may change
  /// more rows than fit into memory. A rebuild flushes the views between steps, so the tables must record the
  /// fold's progress.
  package func inSteps<Event: Foldable>(
    _: Event.Type, _ step: @escaping @Sendable (inout View, Event, Stamp) throws -> Bool
  ) {
    add(Event.self) { [projection] event, stamp, views in
      func next(in views: ViewState) throws -> Bool {
        try step(&views.box(at: projection).view, event, stamp)
      }
      guard views.steppedFolds != nil else {
        while try next(in: views) {}
        return
      }
      views.steppedFolds?.append { views in
        do { return try next(in: views) } catch  where !(error is StoreError) {
          throw FoldFailure(
            projection: View.name, position: stamp.position, type: Event.schema.name, cause: error)
        }
      }
    }
  }

  func erasure(of tables: [TablePlan]) {
    self(UserErased.self) { view, event, _ in try view.erase(event.user) }
    add(UserErased.self) { [firstTable] event, _, views in
      for (offset, table) in tables.enumerated() {
        var tables = Tables(views, from: firstTable + offset)
        try table.erase?(event.user, &tables)
      }
    }
  }

  func suspension<Event: Foldable>(_: Event.Type, of tables: [TablePlan]) {
    guard let suspension = Event.suspension else { return }
    for (offset, table) in tables.enumerated() {
      guard let suspend = table.suspend else { continue }
      add(Event.self) { [firstTable] event, _, views in
        var tables = Tables(views, from: firstTable + offset)
        try suspend(suspension.user(event), suspension.isSuspended, &tables)
      }
    }
  }

  private func add<Event: BookEvent>(
    _: Event.Type, _ fold: @escaping (Event, Stamp, ViewState) throws -> Void
  ) {
    guard let plan = catalog.plan(for: Event.self) else {
      if requiresEvents { catalog.noteUnlisted(Event.self, foldedBy: View.self) }
      return
    }
    if plan.isSuperseded { catalog.noteSuperseded(Event.self, foldedBy: View.self) }
    plan.addFold(of: projection, fold)
  }
}

/// A fold that threw.
package struct FoldFailure: Error, CustomStringConvertible {
  package let projection: String
  package let position: Int
  package let type: String
  package let cause: any Error

  package var description: String {
    "Projection '\(projection)' cannot fold the \(type) event at position \(position): \(cause)"
  }
}

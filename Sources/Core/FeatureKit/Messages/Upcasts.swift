// Each version of an embedder's event must lead to the latest, or the folds would never see it.

extension [EventPlan] {
  /// Marks the versions that are no longer written, and returns the errors in their upcasts.
  func linkVersions() -> [String] {
    filter { $0.shape != nil }.compactMap { plan in
      let later = first { $0.schema.name == plan.schema.name && $0.version > plan.version }
      plan.isSuperseded = later != nil || next(after: plan) != nil
      guard let target = plan.upcastTarget else {
        return later.map {
          "\(plan.type) is an older version of \($0.type), so it needs 'var upcast: \($0.type)'."
        }
      }
      // The result type of such an upcast is known only at run time.
      if target == (any CodableEvent).self || target == (any BookEvent).self { return nil }
      guard let next = next(after: plan) else {
        return "\(plan.type) is upcast to \(target), which no feature lists among its events."
      }
      let goesBack = next.schema.name == plan.schema.name && next.version <= plan.version
      return goesBack || successors(of: plan).contains { $0 === plan }
        ? "\(plan.type) is upcast to \(target), which is no later version." : nil
    }
  }

  /// The chain of event types that this event is declared to be upcast to.
  func successors(of plan: EventPlan) -> [EventPlan] {
    [EventPlan](sequence(first: plan, next: next(after:)).dropFirst().prefix(count))
  }

  private func next(after plan: EventPlan) -> EventPlan? {
    plan.upcastTarget.flatMap { target in first { $0.type == target } }
  }
}

extension EventPlan {
  @inline(never)
  final func notUpcast(at position: Int) -> StoreError {
    StoreError(
      .incompatible,
      "The 'upcast' of \(type) gives no later version of the event at position \(position), so no fold would see it."
    )
  }
}

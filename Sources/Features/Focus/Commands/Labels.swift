import TallybookFeatureKit

extension AddFocusProject {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws -> AddedFocusProject {
    AddedFocusProject(project: try context.add(.project, project, named: name))
  }
}

extension UpdateFocusProject {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws { try context.rename(.project, project, to: name) }
}

extension RemoveFocusProject {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws { try context.remove(.project, project) }
}

extension AddFocusKind {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws -> AddedFocusKind {
    AddedFocusKind(kind: try context.add(.kind, kind, named: name))
  }
}

extension UpdateFocusKind {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws { try context.rename(.kind, kind, to: name) }
}

extension RemoveFocusKind {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws { try context.remove(.kind, kind) }
}

extension DecisionContext {
  /// Creates the labels that a task names for the first time, using each id as the name. A removed label is
  /// not created again.
  func addIfNew(project: FocusLabelID?, kind: FocusLabelID?, of user: UserID) throws {
    for case (let type, let id?) in [(FocusLabelType.project, project), (.kind, kind)]
    where try !focusLabels.isTaken(Triple(user, type, id)) {
      try emit(FocusLabelAdded(user: user, type: type, label: id, name: id.rawValue))
    }
  }

  fileprivate func add(_ type: FocusLabelType, _ id: FocusLabelID?, named name: String) throws -> FocusLabelID
  {
    let id = id ?? newID()
    guard try !focusLabels.isTaken(Triple(user(), type, id)) else {
      throw Refusal.idTaken(id, field: type.rawValue)
    }
    try emit(FocusLabelAdded(user: user(), type: type, label: id, name: name))
    return id
  }

  fileprivate func rename(_ type: FocusLabelType, _ id: FocusLabelID, to name: String) throws {
    try focusLabels.requireExisting(type, id, of: user())
    try emitUnlessOverruled(FocusLabelRenamed(user: user(), type: type, label: id, name: name))
  }

  fileprivate func remove(_ type: FocusLabelType, _ id: FocusLabelID) throws {
    try focusLabels.requireExisting(type, id, of: user())
    try emit(FocusLabelRemoved(user: user(), type: type, label: id))
  }
}

import TallybookFeatureKit

/// One task of a user. A deleted one keeps its row, without its texts, for the statistics and for late devices.
struct TaskEntry: Row {
  struct Completion: Codable {
    let at: Timestamp
    let date: LocalDate
  }

  var title: String
  /// Where it is, or where it returns from the archive.
  var list: FocusList
  var estimate: Int?
  var priority: Int?
  var project: FocusLabelID?
  var kind: FocusLabelID?
  var due: LocalDate?
  var note: String?
  /// Its place on its shelf.
  var rank = 0
  var completion: Completion?
  /// The latest time at which it was moved, completed, reopened or deleted.
  var shifted: Timestamp?
  var deleted: Timestamp?

  /// Nil once it is deleted.
  var shelf: FocusShelf? { deleted != nil ? nil : completion != nil ? .archive : FocusShelf(list) }

  mutating func apply(_ update: FocusTaskUpdated) {
    if let change = update.title { title = change }
    if let change = update.estimate { estimate = change.value }
    if let change = update.priority { priority = change.value }
    if let change = update.project { project = change.value }
    if let change = update.kind { kind = change.value }
    if let change = update.due { due = change.value }
    if let change = update.note { note = change.value }
  }

  mutating func delete(at time: Timestamp) {
    self = TaskEntry(title: "", list: list, estimate: estimate, completion: completion, deleted: time)
  }
}

extension FocusShelf {
  init(_ list: FocusList) {
    switch list {
    case .todo: self = .todo
    case .inventory: self = .inventory
    case .unplanned: self = .unplanned
    }
  }
}

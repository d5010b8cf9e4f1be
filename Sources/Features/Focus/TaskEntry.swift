import TallybookFeatureKit

/// A user's task. A deleted task keeps its row, without its texts, for the statistics and for commands that
/// arrive late.
struct TaskEntry: Row {
  struct Completion: Codable {
    let at: Timestamp
    let date: LocalDate
  }

  var title: String
  /// The list that the task is on, or returns to from the archive.
  var list: FocusList
  var estimate: Int?
  var priority: Int?
  var project: FocusLabelID?
  var kind: FocusLabelID?
  var due: LocalDate?
  var note: String?
  /// The task's sort key within its list or the archive.
  var rank = 0
  var completion: Completion?
  /// When the task was last moved, completed, reopened or deleted.
  var shifted: Timestamp?
  var deleted: Timestamp?

  /// The list or archive that shows the task; nil once it is deleted.
  var currentList: FocusShelf? { deleted != nil ? nil : completion != nil ? .archive : FocusShelf(list) }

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

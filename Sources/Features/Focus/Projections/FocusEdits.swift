import TallybookFeatureKit

/// An event that sets fields. For each field, the edit with the later `at` wins, whichever edit arrives
/// first.
protocol FieldEdit: Foldable {
  var user: UserID { get }
  /// Identifies the edited item among those that events of this type edit.
  var subject: String { get }
  /// The fields that are exempt from this rule, since they identify the edited item or accompany another
  /// field.
  static var bystanders: Set<String> { get }
}

extension FocusTaskUpdated: FieldEdit {
  static let bystanders: Set = ["user", "task"]
  var subject: String { task.rawValue }
}

extension FocusTaskMoved: FieldEdit {
  static let bystanders: Set = ["user", "task", "before"]
  var subject: String { task.rawValue }
}

extension FocusLabelRenamed: FieldEdit {
  static let bystanders: Set = ["user", "type", "label"]
  var subject: String { "\(type) \(label)" }
}

extension FocusConfigured: FieldEdit {
  static let bystanders: Set = ["user"]
  var subject: String { "" }
}

extension FocusDayPlanned: FieldEdit {
  static let bystanders: Set = ["user", "date"]
  var subject: String { date.description }
}

extension PomodoroUpdated: FieldEdit {
  static let bystanders: Set = ["user", "pomodoro", "date", "hour"]
  var subject: String { pomodoro.rawValue }
}

/// When each field was last edited.
struct FocusEdits: Projection {
  /// The user, the type of event with its subject, and the field's number.
  fileprivate typealias Key = Triple<UserID, Pair<String, String>, Int>

  static let name = "focus-edits"
  static let version = 2

  private var times: Table<Key, Timestamp>

  init(_ tables: inout Tables) { times = tables.owned("times") }

  static func fold(_ on: Folds<FocusEdits>) {
    func track<Edit: FieldEdit>(_: Edit.Type) {
      on.unlessErased(Edit.self) { view, edit, stamp in
        for key in try edit.keys() { try view.times.put(stamp.at, at: key) }
      }
    }
    track(FocusTaskUpdated.self)
    track(FocusTaskMoved.self)
    track(FocusLabelRenamed.self)
    track(FocusConfigured.self)
    track(FocusDayPlanned.self)
    track(PomodoroUpdated.self)
  }

  /// The edit without the fields that were edited after `time`; nil if no field is left. Stored edits whose
  /// time is far ahead of `clock` are ignored.
  func surviving<Edit: FieldEdit>(of edit: Edit, at time: Timestamp, clock: Timestamp) throws -> Edit? {
    let keys = try edit.keys()
    let lost = try keys.filter { try times[$0].map { $0 > time && !$0.isFarAhead(of: clock) } ?? false }.map(
      \.third)
    guard lost.count < keys.count else { return nil }
    var rest = ByteWriter()
    try edit.withFields { try Edit.schema.write($0, keeping: { !lost.contains($0.number) }, to: &rest) }
    return try Array(rest.bytes).withUnsafeBytes {
      var reader = ByteReader($0)
      return try Edit(cbor: &reader)
    }
  }
}

extension FieldEdit {
  /// A key for each field that the edit sets.
  fileprivate func keys() throws -> [FocusEdits.Key] {
    try withFields { present in
      try Self.schema.fields.filter {
        try !Self.bystanders.contains($0.name) && present.item($0.number) != nil
      }
      .map { Triple(user, Pair(Self.schema.name, subject), $0.number) }
    }
  }

  fileprivate func withFields<Result>(_ body: (Fields) throws -> Result) throws -> Result {
    try ByteWriter.collect { write(cbor: &$0) }.withUnsafeBytes { try body(Fields($0)) }
  }
}

extension Context {
  var focusEdits: FocusEdits { view() }
}

extension DecisionContext {
  /// Emits the fields of an edit that no later edit has overruled, and returns the emitted edit.
  @discardableResult
  func emitUnlessOverruled<Edit: FieldEdit>(_ edit: Edit) throws -> Edit? {
    guard let rest = try focusEdits.surviving(of: edit, at: now, clock: recordedAt) else { return nil }
    try emit(rest)
    return rest
  }
}

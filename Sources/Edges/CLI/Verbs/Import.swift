import Tallybook
import TallybookImport

extension Verb {
  static let `import` = Verb(
    name: "import", isOffered: \.takesImports,
    usage: "FORMAT FILE…", operands: 2...Int.max,
    summary: "Import files from other tools. Formats: "
      + ImportFormat.allCases.map(\.rawValue).joined(separator: ", ") + ".",
    options: [
      Option("user", "USER", "The user to import the data for."),
      Option("create-users", "Register unknown users. The id 7 gets the username user7."),
      Option("show", "SHOW", "The show that gets the questions."),
      Option("dates", "ORDER", "How to read 04/12/2016: day-first or month-first."),
      Option("decimal", "MARK", "The decimal separator: point or comma."),
      Option("unit", "METRIC=UNIT", "The unit of a column, such as distance=km. May be repeated."),
      Option(
        "column", "ROLE=HEADING",
        "The column for a role, by heading or number, such as date=Tag, or none. May be repeated."),
      Option("same-day", "RULE", "How to combine several rows for one day: sum or last."),
      Option("encoding", "NAME", "The encoding of text that is not UTF-8, such as windows-1252."),
      Option("zone", "ZONE", "The zone in which days are counted. By default the user's home zone."),
      Option(
        "kind", "KIND", "The kind of the workouts, such as run. Workouts imported before are amended too."),
      Option("category", "TEXT", "The category of all places."),
      Option("seconds", "SECONDS", "The time limit of all questions."),
      Option("no-shuffle", "Keep each question's choices in the order of the file."),
      .json,
    ],
    choices: ImportFormat.names
  ) { call, workspace in
    let format: ImportFormat = try choice(call.operands[0], for: "The format")
    let options = try ImportOptions(call, in: workspace)
    try UsageError.blaming { try options.validate(for: format) }
    let store = try workspace.readyStore()

    var files: [ImportedFile] = []
    try Interruption.during {
      for path in call.operands.dropFirst() where files.last?.status != .storeFailed {
        var file = ImportedFile(path: path)
        do {
          try ProgressLine.showing("Importing \(path)") { progress in
            try store.import(format, from: path, options: options, into: &file.report, progress: progress)
          }
        } catch {
          file.refusal = Refusal(error)
        }
        for message in file.messages { Terminal.say(message) }
        if !call.has("json"), file.refusal == nil || file.report.read > 0 {
          try workspace.output.line(file.summary.printable)
          try workspace.output.flush()
        }
        files.append(file)
      }
    } farewell: {
      "What was added stays; importing again adds only the rest."
    }
    if call.has("json") { try workspace.output.line(json: ImportedFile.json(of: files)) }
    return files.map(\.status).max { $0.rawValue < $1.rawValue } ?? .done
  }
}

extension ImportOptions {
  fileprivate init(_ call: Call, in workspace: Workspace) throws {
    self.init()
    user = try call.value("user").map(workspace.user)
    createUsers = call.has("create-users")
    show = try call.value("show").map { ShowID($0) }
    dates = try call.value("dates").map { try choice($0, for: "Option --dates") }
    decimal = try call.value("decimal").map { try choice($0, for: "Option --decimal") }
    kind = try call.value("kind").map { try choice($0, for: "Option --kind") }
    category = try call.value("category")
    sameDay = try call.value("same-day").map { try choice($0, for: "Option --same-day") }
    encoding = try call.value("encoding")
    seconds = try call.integer("seconds", in: 1...86_400)
    shuffles = !call.has("no-shuffle")
    for (metric, unit) in try call.pairs("unit") {
      units[try choice(metric, for: "The metric of --unit")] = unit
    }
    for (role, heading) in try call.pairs("column") { columns[role] = heading }
    zone = try call.value("zone").map { name in
      guard let zone = Zone(name) else {
        throw UsageError("Option --zone takes a name such as Europe/Madrid, or an offset such as +05:30.")
      }
      return zone
    }
  }
}

extension Call {
  fileprivate func pairs(_ name: String) throws -> [(String, String)] {
    try values(name).map { word in
      let parts = word.split(separator: "=", maxSplits: 1).map(String.init)
      guard parts.count == 2 else {
        throw UsageError("Option --\(name) takes NAME=VALUE, not \(word.quoted).")
      }
      return (parts[0], parts[1])
    }
  }
}

private func choice<Choice: RawRepresentable<String> & CaseIterable>(_ word: String, for name: String) throws
  -> Choice
{
  guard let choice = Choice(rawValue: word) else {
    let known = Choice.allCases.map(\.rawValue).joined(separator: ", ")
    throw UsageError("\(name) must be one of \(known), not \(word.quoted).")
  }
  return choice
}

extension ImportFormat {
  @Sendable fileprivate static func names(_: Catalog) -> [String] { allCases.map(\.rawValue) }
}

extension Catalog {
  fileprivate var takesImports: Bool { ImportFormat.allCases.contains { has($0.feature) } }
}

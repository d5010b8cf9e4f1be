import Foundation
import Tallybook

extension Verb {
  static let sql = Verb(
    name: "sql", usage: "'SELECT …'|-", operands: 1...1,
    summary:
      "Query the log with SQL, in SQLite's dialect. The table is events(position, type, version, at, recorded_at, actor, "
      + "data), and the added functions are username(id) and local_time(time, zone).",
    options: [Option("json", "Print a line of JSON for each row."), Option("csv", "Print CSV.")]
  ) { call, workspace in
    guard !call.has("json") || !call.has("csv") else { throw UsageError("Give --json or --csv, not both.") }
    let sql = try call.operands[0] == "-" ? standardInput() : call.operands[0]
    // A large sort spills personal data into a nameless file, which belongs on the store's own volume.
    setenv("SQLITE_TMPDIR", workspace.path, 0)
    let store = try workspace.store()
    // A node that is cut off may have missed an erasure.
    try store.queries.checkIsCurrent()

    let connection = try SQLConnection()
    let table = EventsTable(store.history, through: try store.position, in: connection)
    var names: Usernames?
    try table.register()
    try connection.addFunction("username", arguments: 1) { arguments in
      try arguments[0].text.flatMap { try names?.of(UserID($0)) }.map(SQLValue.text) ?? .null
    }
    try connection.addFunction("local_time", arguments: 2) { try localTime($0[0], zone: $0[1]) }
    try connection.restrict(to: [EventsTable.name, "json_each('0')", "json_tree('0')"])
    let statement = try connection.prepare(sql)

    // Only names need the views. One read of them is then kept open, and the log is read up to its position.
    if connection.calledFunctions.contains("username") {
      let (views, mark) = try workspace.readyStore().views.draft(changing: MemTable())
      let context = Context(.operator, now: store.clock(), zone: nil, views: views, archive: store.log)
      (names, table.lastPosition) = (Usernames(context), mark.position)
    }
    let format: RowPrinter.Format = call.has("json") ? .json : call.has("csv") ? .csv : .table
    try RowPrinter(statement: statement, format: format, output: workspace.output).print()
    return .done
  }

  /// SQLite ends a comment only at a line feed, so a lone carriage return would silently hide the rest.
  private static func standardInput() throws -> String {
    let text = String(decoding: try FileHandle.standardInput.readToEnd() ?? Data(), as: UTF8.self)
    return String(text.map { $0 == "\r" ? "\n" : $0 })
  }

  /// What clocks in a zone showed, spelled as SQLite's `datetime` would. SQLite itself knows no zones.
  private static func localTime(_ time: SQLValue, zone name: SQLValue) throws -> SQLValue {
    if case .null = name { return .null }
    guard let zone = name.text.flatMap({ Zone($0) }) else {
      throw UsageError("SQL: the zone of local_time must be \(Shape.zone.expectation), not \(name.json).")
    }
    guard let time = time.text.flatMap({ PartialTime($0) })?.reading else { return .null }
    let local = time.description(in: zone)
    return .text("\(local.prefix(10)) \(local.dropFirst(11).prefix(8))")
  }
}

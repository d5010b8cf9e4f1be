import Tallybook
import TallybookPostgres

extension Verb {
  static let snapshot = Verb(
    name: "snapshot", usage: "create | list | prune", operands: 0...1,
    summary: "Take, list or drop snapshots of the views, which speed up recovery and --as-of.",
    options: [Option("keep", "N", "For prune: keep only the newest N undamaged snapshots."), .json]
  ) { call, workspace in
    let action = try call.action(among: ["create", "list", "prune"], of: "snapshot")
    try call.allow("keep", onlyWith: "prune")
    switch action {
    case "create":
      let admin = try workspace.readyStore().admin
      let position = try waiting { try await admin.createSnapshot() }
      try workspace.output.line(
        call.has("json") ? "{\"position\":\(position)}" : "Took a snapshot at position \(position).")
    case "list":
      let admin = try workspace.store().admin
      let items = try waiting { try await admin.snapshots() }.map { snapshot -> JSON in
        [
          "position": JSON(snapshot.position), "bytes": JSON(snapshot.bytes),
          "state": .string(snapshot.fault?.replacing("is ", with: "", maxReplacements: 1) ?? "sound"),
        ]
      }
      try workspace.output.show(
        ["items": .array(items), "total": JSON(items.count), "next": .null], for: call)
    default:
      let (admin, count) = try (workspace.store().admin, call.integer("keep", in: 0...Int.max))
      let removed = try waiting { try await admin.pruneSnapshots(keeping: count) }
      try workspace.output.show(
        ["removed": JSON(removed), "kept": JSON(workspace.store().snapshots.all.count)], for: call)
    }
    return .done
  }

  static let backup = Verb(
    name: "backup", usage: "DIR", operands: 1...1,
    summary:
      "Copy the log, the keys and the pictures into a new folder, or add what is new to an earlier backup. "
      + "Later erasures are applied to the backup too.",
    options: [
      Option(
        "remember",
        "Copy nothing, but apply erasures to the backup at DIR from now on. Use this after moving a backup."),
      Option(
        "forget",
        "Copy nothing, but take the backup at DIR off the store's list. Use this after deleting a backup."),
    ]
  ) { call, workspace in
    guard !(call.has("remember") && call.has("forget")) else {
      throw UsageError("Give either --remember or --forget.")
    }
    let (admin, path) = (try workspace.store().admin, call.operands[0])
    if call.has("remember") {
      try waiting { try await admin.rememberBackup(at: path) }
      try workspace.output.line("Erasures now reach \(path.printable).")
    } else if call.has("forget") {
      try waiting { try await admin.forgetBackup(at: path) }
      try workspace.output.line("Erasures no longer reach \(path.printable).")
    } else {
      let position = try Interruption.whileMaking(path) {
        try waiting(showing: "Backing up") { try await admin.backup(to: path, progress: $0) }
      }
      try workspace.output.line("Backed up to position \(position), in \(path.printable).")
    }
    return .done
  }

  static let restore = Verb(
    name: "restore", usage: "DIR", operands: 1...1,
    summary: "Make a new store from a backup, and verify it. It never overwrites a store.",
    options: [
      Option("to", "POSITION|TIME", "Restore only up to this position or time. Later erasures still apply."),
      Option("zone", "ZONE", "The zone of a local time in --to, such as Europe/Madrid."),
      Option(
        "erasures", "FILE",
        "Also erase the users in this file: one id per line, as 'tally audit erasures' prints them."),
      Option(
        "no-erasures", "If the original store is lost: confirm that nobody was erased since the backup."),
      Option(
        "origin", "DIR", "Where the original store is now, if it was moved. Its later erasures are applied."),
    ]
  ) { call, workspace in
    guard !(call.has("erasures") && call.has("no-erasures")) else {
      throw UsageError("Give either --erasures or --no-erasures.")
    }
    let lines =
      try call.text(ofFile: "erasures")?.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
      ?? []
    let erasures = try lines.enumerated().compactMap { index, line -> UserID? in
      let id = line.split(whereSeparator: \.isWhitespace).joined(separator: " ")
      guard id.isEmpty || id.isID else {
        throw UsageError("Line \(index + 1) of --erasures is no user's id: \(id.quoted).")
      }
      return id.isEmpty ? nil : UserID(id)
    }
    let point = try call.historyPoint("to")
    MemoryFaults.report(andTraps: true)
    let restored = try Interruption.whileMaking(workspace.path) {
      try waiting(showing: "Restoring") {
        try await BookAdmin.restore(
          from: call.operands[0], to: workspace.path, upTo: point,
          erasures: call.has("erasures") || call.has("no-erasures") ? erasures : nil,
          origin: call.value("origin"),
          catalog: workspace.catalog, sharing: PostgresLog.self, progress: $0)
      }
    }
    let (position, erased) = (restored.position, restored.erased)
    let also = erased > 0 ? ", and erased \(erased) \(erased == 1 ? "user" : "users") again" : ""
    try workspace.output.line("Restored \(workspace.path.printable) to position \(position)\(also).")
    if let time = restored.erasuresKnownUntil {
      try workspace.output.line("The running backup has every erasure up to its last record, of \(time).")
    }
    if restored.hasLostHistory {
      try workspace.output.line("All logins, screens and mailed tokens have ended.")
      try workspace.output.line("Any later changes of passwords, roles and bans are gone: make them again.")
    }
    return .done
  }
}

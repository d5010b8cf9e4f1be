import Tallybook
import TallybookPostgres

extension Verb {
  static let snapshot = Verb(
    name: "snapshot", usage: "create | list | prune", operands: 0...1,
    summary: "Take, list or drop snapshots of the views, which speed up recovery and --as-of.",
    options: [Option("keep", "N", "For prune: keep only the newest N sound ones."), .json]
  ) { call, workspace in
    let action = try call.action(among: ["create", "list", "prune"], of: "snapshot")
    try call.allow("keep", onlyWith: "prune")
    switch action {
    case "create":
      let position = try workspace.readyStore().maintenance.createSnapshot()
      try workspace.output.line(
        call.has("json") ? "{\"position\":\(position)}" : "Took a snapshot at position \(position).")
    case "list":
      let store = try workspace.store()
      let items = store.snapshots.all.reversed().map { snapshot -> JSON in
        [
          "position": JSON(snapshot.position), "bytes": JSON(snapshot.size),
          "state": .string(
            store.snapshots.fault(in: snapshot)?.replacing("is ", with: "", maxReplacements: 1) ?? "sound"),
        ]
      }
      try workspace.output.show(
        ["items": .array(items), "total": JSON(items.count), "next": .null], for: call)
    default:
      let removed = try workspace.store().maintenance.pruneSnapshots(
        keeping: call.integer("keep", in: 0...Int.max))
      try workspace.output.show(
        ["removed": JSON(removed), "kept": JSON(workspace.store().snapshots.all.count)], for: call)
    }
    return .done
  }

  static let backup = Verb(
    name: "backup", usage: "DIR", operands: 1...1,
    summary:
      "Copy the log and the keys into a new folder, while others go on writing. Later erasures reach it.",
    options: [
      Option("remember", "Make none, but have erasures reach the backup at DIR, such as one that was moved."),
      Option(
        "forget", "Make none, but take the backup at DIR off the store's list, such as one that was deleted."),
    ]
  ) { call, workspace in
    switch (call.has("remember"), call.has("forget")) {
    case (true, true): throw UsageError("Give either --remember or --forget.")
    case (true, false):
      try workspace.store().backups.remember(call.operands[0])
      try workspace.output.line("Erasures now reach \(call.operands[0].printable).")
      return .done
    case (false, true):
      try workspace.store().backups.forget(call.operands[0])
      try workspace.output.line("Erasures no longer reach \(call.operands[0].printable).")
      return .done
    case (false, false): break
    }
    let position = try Interruption.whileMaking(call.operands[0]) {
      try ProgressLine.showing("Backing up") {
        try workspace.store().backUp(to: call.operands[0], progress: $0)
      }
    }
    try workspace.output.line("Backed up to position \(position), in \(call.operands[0].printable).")
    return .done
  }

  static let restore = Verb(
    name: "restore", usage: "DIR", operands: 1...1,
    summary: "Make a new store from a backup, and verify it. It never overwrites a store.",
    options: [
      Option("to", "POSITION|TIME", "Leave out what came later. Later erasures still apply."),
      Option(
        "erasures", "FILE", "Erase these users too: ids, one a line, as 'tally audit erasures' prints them."),
      Option("no-erasures", "Where the backup's store cannot be asked: nobody was erased since the backup."),
      Option("origin", "DIR", "The store to ask for later erasures, if it is not where it made the backup."),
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
      try ProgressLine.showing("Restoring") {
        try Store.restore(
          call.operands[0], at: workspace.path, upTo: point,
          erasures: call.has("erasures") || call.has("no-erasures") ? erasures : nil,
          origin: call.value("origin"),
          features: workspace.features, sharing: PostgresLog.self, progress: $0)
      }
    }
    let (position, erased) = (restored.position, restored.erased)
    let also = erased > 0 ? ", and erased \(erased) \(erased == 1 ? "user" : "users") again" : ""
    try workspace.output.line("Restored \(workspace.path.printable) to position \(position)\(also).")
    if restored.hasLostHistory {
      try workspace.output.line("All logins, screens and mailed tokens have ended.")
      try workspace.output.line("Any later changes of passwords, roles and bans are gone: make them again.")
    }
    return .done
  }
}

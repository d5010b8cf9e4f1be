import Tallybook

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
    summary: "Copy the log and the keys into a new folder, while others go on writing."
  ) { call, workspace in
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
    ]
  ) { call, workspace in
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
    let (position, erased) = try Interruption.whileMaking(workspace.path) {
      try ProgressLine.showing("Restoring") {
        try Store.restore(
          call.operands[0], at: workspace.path, upTo: point, erasures: erasures, features: workspace.features,
          progress: $0)
      }
    }
    let also = erased > 0 ? ", and erased \(erased) \(erased == 1 ? "user" : "users") again" : ""
    try workspace.output.line("Restored \(workspace.path.printable) to position \(position)\(also).")
    return .done
  }
}

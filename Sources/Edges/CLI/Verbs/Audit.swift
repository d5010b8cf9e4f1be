import Foundation
import Tallybook

extension Verb {
  static let audit = Verb(
    name: "audit", usage: "verify | replay | checkpoint | prove POSITION | erasures", operands: 0...2,
    summary:
      "Verify the log, compare the views with a replay of the log, print a checkpoint or a proof, or list erased users.",
    options: [
      Option(
        "checkpoint", "FILE",
        "For verify: check that the log extends this checkpoint. For prove: the checkpoint to prove against."),
      .json,
    ]
  ) { call, workspace in
    let action = try call.action(among: ["verify", "replay", "checkpoint", "prove", "erasures"], of: "audit")
    try call.allow("checkpoint", onlyWith: "verify", "prove")
    guard call.operands.count == (action == "prove" ? 2 : 1) else {
      throw UsageError("Usage: tally audit \(action)\(action == "prove" ? " POSITION" : "")")
    }
    let checkpoint = try call.text(ofFile: "checkpoint").map { text in
      guard let checkpoint = (try? JSON(parsing: text)).flatMap(Checkpoint.init) else {
        throw UsageError("The file that --checkpoint names is not what 'tally audit checkpoint' prints.")
      }
      return checkpoint
    }
    MemoryFaults.report(andTraps: true)
    // `verify` and `replay` catch a node up themselves, and fail if it cannot follow its book.
    let admin = try (["verify", "replay"].contains(action) ? workspace.storeAsItIs() : workspace.store())
      .admin

    switch action {
    case "verify": try verify(admin, extending: checkpoint, call, workspace)
    case "replay": return try replay(admin, call, workspace)
    case "checkpoint": try workspace.output.line(json: waiting { try await admin.checkpoint() }.json)
    case "prove":
      let position = try Call.integer(call.operands[1], named: "POSITION", in: 1...Int.max)
      try workspace.output.line(
        json: waiting { try await admin.proof(of: position, in: checkpoint) }.json)
    default:
      let erased = try waiting { try await admin.erasures() }.map(\.rawValue)
      try call.has("json")
        ? workspace.output.line(json: .array(erased.map(JSON.string)))
        : workspace.output.lines(erased.map(\.printable))
    }
    return .done
  }

  private static func verify(
    _ admin: BookAdmin, extending checkpoint: Checkpoint?, _ call: Call, _ workspace: Workspace
  ) throws {
    let sound = try waiting(showing: "Verifying") {
      try await admin.verify(extending: checkpoint, progress: $0)
    }
    for snapshot in try waiting(for: { try await admin.snapshots() }) {
      guard let fault = snapshot.fault else { continue }
      Terminal.say(
        "tally: Snapshot \(snapshot.position) \(fault), and will be passed over. 'tally snapshot prune' removes it."
      )
    }
    guard !call.has("json") else { return try workspace.output.line(json: sound.json) }
    let extends = checkpoint.map { ", and extends the checkpoint at \($0.position)" } ?? ""
    try workspace.output.line("The log is sound up to position \(sound.position)\(extends).")
    try workspace.output.line("root: \(sound.json["root"]?.cell ?? "")")
  }

  private static func replay(_ admin: BookAdmin, _ call: Call, _ workspace: Workspace) throws -> ExitStatus {
    try admin.store.follower?.followIfReachable()
    let differences = try waiting(showing: "Replaying") { try await admin.replay(progress: $0) }
    if call.has("json") {
      let items = differences.map { difference -> JSON in
        [
          "place": .string(difference.place), "projection": .string(difference.projection),
          "table": .string(difference.table),
          "key": .string(difference.key), "fault": .string(difference.fault),
        ]
      }
      try workspace.output.line(json: ["differences": .array(items)])
    } else {
      try workspace.output.lines(
        differences.isEmpty
          ? ["The views are what the log folds to."] : differences.map(\.description.printable))
    }
    guard !differences.isEmpty else { return .done }
    try workspace.output.flush()
    let names = Set(differences.map(\.projection)).sorted().joined(separator: " ")
    Terminal.say("tally: The views differ from the log. 'tally rebuild \(names)' mends them.")
    return .storeFailed
  }
}

import Tallybook

extension Verb {
  static let purge = Verb(
    name: "purge",
    summary:
      "Remove what remains of erased users' data from the disk now. A purge also runs automatically after each erasure."
  ) { _, workspace in
    let admin = try workspace.store().admin
    try waiting(showing: "Purging") { try await admin.purge(progress: $0) }
    try workspace.output.line("Purged.")
    return .done
  }
}

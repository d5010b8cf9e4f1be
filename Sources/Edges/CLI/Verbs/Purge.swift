import Tallybook

extension Verb {
  static let purge = Verb(
    name: "purge",
    summary: "Remove the last bytes of erased users' data now. It also follows each erasure unasked."
  ) { _, workspace in
    let store = try workspace.store()
    try store.folder.checkIsNoBackup()
    try ProgressLine.showing("Purging") { try Purger(store).purge(progress: $0) }
    try workspace.output.line("Purged.")
    return .done
  }
}

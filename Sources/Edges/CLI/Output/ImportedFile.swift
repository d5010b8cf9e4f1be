import Tallybook
import TallybookImport

/// The outcome of importing one file, as `tally import` prints it.
struct ImportedFile {
  let path: String
  var report = ImportReport()
  /// Why the file was not read, or not to its end.
  var refusal: Refusal?

  var status: ExitStatus {
    guard let refusal else { return report.errors > 0 ? .refused : .done }
    return refusal.reason == "unreadable_file" ? .wrongCall : ExitStatus(refusal)
  }

  var summary: String {
    "\(path): \(report.read) read, \(report.added) added, \(report.duplicates) duplicates, \(report.skipped) skipped"
      + (report.usersCreated > 0 ? "; \(report.usersCreated) users created" : "")
  }

  /// The lines for standard error. Only about a screenful of reasons is listed; `--json` has them all.
  var messages: [String] {
    let skips = report.skips.filter(\.isError) + report.skips.filter { !$0.isError }
    var messages = skips.prefix(100).map { skip in
      let lines = skip.lines.prefix(skip.isError ? 20 : 5).map(String.init)
      let rest = skip.count > lines.count ? " and \(skip.count - lines.count) more" : ""
      let place = "\(skip.count == 1 ? "line" : "lines") \(lines.joined(separator: ", "))\(rest)"
      return "\(path): \(place): \(skip.isError ? "error" : "skipped"): \(skip.reason)"
    }
    if skips.count > 100 { messages.append("\(path): --json lists \(skips.count - 100) more reasons.") }
    return messages + report.notes.map { "\(path): note: \($0)" }
      + (refusal.map { ["tally: \(path): \($0.message)"] } ?? [])
  }

  static func json(of files: [ImportedFile]) -> JSON {
    func sum(_ count: (ImportReport) -> Int) -> JSON { JSON(files.reduce(0) { $0 + count($1.report) }) }
    return [
      "read": sum(\.read), "added": sum(\.added), "duplicates": sum(\.duplicates), "skipped": sum(\.skipped),
      "errors": sum(\.errors), "usersCreated": sum(\.usersCreated), "files": .array(files.map(\.json)),
    ]
  }

  private var json: JSON {
    let skips = report.skips.map { skip -> JSON in
      [
        "reason": .string(skip.reason), "error": .boolean(skip.isError), "count": JSON(skip.count),
        "lines": .array(skip.lines.map { JSON($0) }),
      ]
    }
    let error = refusal.map { refusal -> JSON in
      [
        "code": .string(refusal.code.rawValue), "reason": .string(refusal.reason),
        "message": .string(refusal.message),
      ]
    }
    return JSON(present: [
      "file": .string(path), "skips": .array(skips), "notes": .array(report.notes.map(JSON.string)),
      "error": error,
    ])
  }
}

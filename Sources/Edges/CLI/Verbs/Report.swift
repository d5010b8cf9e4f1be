import Tallybook

extension Verb {
  static let report = Verb(
    name: "report", isOffered: \.hasCharts, usage: "--user ID|@NAME --out FILE.html",
    summary: "Write an HTML page of a user's health and focus charts.",
    options: [
      Option("user", "ID|@NAME", "The user to report on."),
      Option("out", "FILE", "The file to write or replace; - for standard output."),
      Option("from", "DATE", "The first day. By default the page covers 30 days."),
      Option(
        "to", "DATE",
        "The last day. By default today, or the user's last active day if that was 30 or more days ago."
      ),
    ]
  ) { call, workspace in
    guard let name = try call.value("user"), let path = try call.value("out"), !path.isEmpty else {
      throw UsageError("Give --user and --out, as in 'tally report --user @ada --out ada.html'.")
    }
    let (from, to) = try (call.day("from"), call.day("to"))
    let user = try workspace.user(name)
    guard user.rawValue.isID else { throw UsageError("Option --user must be @NAME, or \(String.idRule).") }
    let figures = try UsageError.blaming {
      try workspace.readyStore().read(as: Envelope(.operator)) {
        try Figures(of: user, from: from, to: to, in: $0)
      }
    }
    guard path != "-" else {
      try workspace.output.line(figures.html)
      return .done
    }
    do {
      let (file, bytes) = (try File(path, .export), Array((figures.html + "\n").utf8))
      try file.write(bytes, at: 0)
      try file.resize(to: bytes.count)
    } catch {
      throw UsageError("Option --out: \(error)")
    }
    Terminal.say("Wrote \(path), for \(figures.dates.lowerBound) to \(figures.dates.upperBound).")
    return .done
  }
}

extension Call {
  fileprivate func day(_ name: String) throws -> LocalDate? {
    try value(name).map {
      guard let date = LocalDate($0) else {
        throw UsageError("Option --\(name) must be a date such as 2026-03-02.")
      }
      return date
    }
  }
}

extension Catalog {
  fileprivate var hasCharts: Bool { has(all: .health, .focus) }
}

import Foundation
import Tallybook
import TallybookReport

/// `GET /v1/export` and `GET /v1/report`: what `tally export` and `tally report` give the operator, for users themselves.
enum UserDataRoutes {
  static let token = Field(
    1, "token", .text(length: 1...512, bytes: nil), traits: .secret,
    "The token from a mail of `export.send`, in the place of a login.")
  static let export = Schema(
    "export", "All that the book holds of the caller, as one JSON document.", [token])

  static let from = Field(1, "from", .date, "The first day. By default the page covers 30 days.")
  static let to = Field(
    2, "to", .date, "The last day. By default today, or the last active day if 30 have passed.")
  static let report = Schema("report", "A page of the caller's health and focus charts.", [from, to])

  /// An export reads the whole log, so one runs at a time, and takes no thread from queries.
  fileprivate static let pool = WorkerPool("export", count: 1)
  fileprivate static let backlogLimit = 8
}

extension Service {
  func export(_ request: HTTPRequest, from principal: Principal) async throws -> HTTPResponse {
    var members = UserDataRoutes.export.fields.members(from: request.arguments)
    _ = try UserDataRoutes.export.validated(members)
    let user =
      try members.take(UserDataRoutes.token, as: String.self).map { token in
        try store.read(as: Envelope(.anonymous)) { try $0.user(withExportToken: token) }
      } ?? principal.user(of: "/v1/export")
    guard UserDataRoutes.pool.backlog < UserDataRoutes.backlogLimit else { throw Throttled.busy }
    try limits.charge(.init(.export, user))
    let file = try await withTaskExecutorPreference(UserDataRoutes.pool) { @concurrent [store] in
      try store.spooledExport(of: user)
    }
    var response = HTTPResponse(.file(file), type: "application/json")
    response.headers.append(("Content-Disposition", "attachment; filename=\"export.json\""))
    return response
  }

  func report(_ request: HTTPRequest, from principal: Principal) async throws -> HTTPResponse {
    let user = try principal.user(of: "/v1/report")
    var members = UserDataRoutes.report.fields.members(from: request.arguments)
    _ = try UserDataRoutes.report.validated(members)
    let (from, to) = try (
      members.take(UserDataRoutes.from, as: LocalDate.self),
      members.take(UserDataRoutes.to, as: LocalDate.self)
    )
    let page = try await fairness.query(for: principal) {
      try store.read(as: Envelope(.user(user))) { try Figures(of: user, from: from, to: to, in: $0) }.html
    }
    var response = HTTPResponse(.bytes(Array((page + "\n").utf8)), type: "text/html; charset=utf-8")
    response.headers.append(
      ("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"))
    return try fairness.responses.counting(response, for: principal.party, mayRefuse: true)
  }
}

extension Store {
  /// Writes the export to an unlinked file, so that a large export takes no memory and a slow client blocks
  /// nobody.
  fileprivate func spooledExport(of user: UserID) throws -> FileHandle {
    let file = try scratch.views { folder in
      try folder.create()
      return try FileHandle(forUpdating: URL(fileURLWithPath: File(folder.path(of: "export"), .create).path))
    }
    var pending = Data()
    try export(user, as: .user(user)) { line in
      pending.append(contentsOf: (line + "\n").utf8)
      guard pending.count >= File.chunkSize else { return }
      if Client.current?.isGone == true { throw Refusal.clientGone }
      try file.write(contentsOf: exchange(&pending, with: Data()))
    }
    try file.write(contentsOf: pending)
    return file
  }
}

extension OutgoingMail {
  /// The link in the export mail, for a server with this public URL.
  func link(under origin: String) -> String {
    kind == .export ? "\(origin)/v1/export?token=\(token)" : "\(origin)/#\(kind.rawValue)=\(token)"
  }
}

import Tallybook

/// The routes that take or give a file in the place of result lines.
enum FileRoute {
  case upload
  case picture(PictureID)
  case export
  case report

  static let uploadPath = "/v1/pictures"

  init?(path: String) {
    switch path {
    case Self.uploadPath: self = .upload
    case "/v1/export": self = .export
    case "/v1/report": self = .report
    case _ where path.hasPrefix(PictureReference.path):
      self = .picture(PictureID(String(path.dropFirst(PictureReference.path.count))))
    default: return nil
    }
  }

  var methods: [String] {
    switch self {
    case .upload: ["POST"]
    case .export: ["GET"]
    case .picture, .report: ["GET", "HEAD"]
    }
  }

  /// For the metrics.
  var kind: String {
    switch self {
    case .upload: "upload"
    case .picture: "picture"
    case .export: "export"
    case .report: "report"
    }
  }
}

extension Service {
  func file(_ route: FileRoute, _ request: HTTPRequest, from principal: Principal) async throws
    -> HTTPResponse
  {
    switch (route, pictures) {
    case (.upload, let handler?): return try await upload(request, from: principal, at: handler)
    case (.picture(let id), let handler?): return try await picture(id, request, from: principal, at: handler)
    case (.export, _): return try await export(request, from: principal)
    case (.report, _): return try await report(request, from: principal)
    case (.upload, nil), (.picture, nil):
      throw Refusal.notFound("unknown_route", "This book keeps no pictures.")
    }
  }
}

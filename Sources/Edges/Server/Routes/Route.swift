import Tallybook

/// What a path stands for.
enum Route {
  case command(String)
  case query(String)
  case live(String)
  case liveQueries
  case batch
  case changes
  case description
  case health
  case readiness
  case status
  case metrics
  /// A path of the program's own.
  case own(CustomRoutes.Match)
  case page(WebPage)
  case file(FileRoute)
  case qrCode
  case pastBoard

  init?(path: String) {
    switch path.withBytes(Self.split) {
    case ("/v1/commands", let name?): self = .command(name)
    case ("/v1/queries", let name?): self = .query(name)
    case ("/v1/live", let name?): self = .live(name)
    case ("/v1/live", nil): self = .liveQueries
    case ("/v1/batch", nil): self = .batch
    case ("/v1/changes", nil): self = .changes
    case ("/openapi.json", nil): self = .description
    case ("/healthz", nil): self = .health
    case ("/readyz", nil): self = .readiness
    case ("/v1/status", nil): self = .status
    case ("/metrics", nil): self = .metrics
    case ("/", nil): self = .page(.show)
    case ("/admin", nil): self = .page(.controlRoom)
    case ("/v1/qr-code", nil): self = .qrCode
    case ("/v1/past", "leaderboard"): self = .pastBoard
    default:
      guard let route = FileRoute(path: path) else { return nil }
      self = .file(route)
    }
  }

  /// Takes the name off a path of three segments. Any other path stays whole.
  private static func split(_ path: Bytes) -> (String, name: String?) {
    func text(_ part: Slice<Bytes>) -> String { String(decoding: Bytes(rebasing: part), as: UTF8.self) }
    let slash = UInt8(ascii: "/")
    guard path.count(where: { $0 == slash }) == 3, let last = path.lastIndex(of: slash) else {
      return (text(path[...]), nil)
    }
    return (text(path[..<last]), text(path[(last + 1)...]))
  }

  var methods: [String] {
    switch self {
    case .command, .batch: ["POST"]
    case .live: ["GET"]
    case .liveQueries: ["POST"]
    case .file(let route): route.methods
    case .own(let match): match.methods
    default: ["GET", "HEAD"]
    }
  }

  /// For the metrics.
  var kind: String {
    switch self {
    case .command: "command"
    case .query: "query"
    case .live, .liveQueries: "live"
    case .batch: "batch"
    case .changes: "changes"
    case .description: "openapi"
    case .health: "healthz"
    case .readiness: "readyz"
    case .status: "status"
    case .metrics: "metrics"
    case .own: "own"
    case .page: "page"
    case .file(let route): route.kind
    case .qrCode: "qr-code"
    case .pastBoard: "past"
    }
  }

  /// The command or query, as the client spelled it.
  var name: String? {
    switch self {
    case .command(let name), .query(let name), .live(let name): name
    default: nil
    }
  }
}

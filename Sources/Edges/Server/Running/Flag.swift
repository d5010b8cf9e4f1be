import Foundation
import Tallybook

/// An option of the command line.
struct Flag: Sendable {
  /// Applies the option's value to the settings, or throws if the value is invalid.
  typealias Apply = @Sendable (inout Settings, String) throws -> Void

  let name: String
  /// The placeholder for the option's value in help; nil for a switch.
  let value: String?
  let summary: String
  let apply: Apply

  private init(_ name: String, _ value: String?, _ summary: String, apply: @escaping Apply) {
    (self.name, self.value, self.summary, self.apply) = (name, value, summary, apply)
  }

  private init(
    _ name: String, _ path: any WritableKeyPath<Settings, Int> & Sendable, _ range: ClosedRange<Int>,
    _ summary: String
  ) {
    self.init(name, "N", "\(summary) From \(range.lowerBound) to \(range.upperBound).") { settings, word in
      settings[keyPath: path] = try required(Int(word), range.contains)
    }
  }

  /// Without its dashes.
  var bareName: String { String(name.dropFirst(2)) }

  var isRepeatable: Bool { summary.contains("Repeatable.") }

  static var help: String {
    let lines = all.map { "  \($0.name) \($0.value ?? "")\n      \($0.summary)" }
    let version = "  --version\n      Prints the version."
    let introduction = [
      "Serves a Tallybook store over HTTP.", "",
      "Each option can also be set in the environment: TALLY_TRUST_PROXY stands for --trust-proxy.",
      "In the environment, a switch is true or false, and spaces separate the values of a repeatable option.",
      "",
    ]
    return (introduction + lines + [version]).joined(separator: "\n")
  }

  static let all = serving + maintenance + mail + media + signIn + limits

  private static let serving: [Flag] = [
    Flag("--store", "DIR", "The store; by default $TALLY_STORE, or else tally.store.") { $0.store = $1 },
    Flag("--listen", "HOST:PORT", "Where to listen; by default 127.0.0.1:8080. Port 0 picks a free port.") {
      let colon = try required($1.lastIndex(of: ":"))
      $0.host = try required($1[..<colon].filter { !"[]".contains($0) }) { !$0.isEmpty }
      $0.port = Int(try required(UInt16($1[colon...].dropFirst())))
    },
    Flag("--trust-proxy", "ADDRESS[/BITS]", "A proxy whose X-Forwarded-For header is trusted. Repeatable.") {
      $0.proxies.append(try required(IPAddress.Network($1)))
    },
    Flag(
      "--cors", "ORIGIN",
      "An origin whose pages may call the server, like https://example.org, or *. Repeatable."
    ) {
      if $1 != "*" { _ = try required(URLComponents(string: $1)) { $0.host != nil && $0.path.isEmpty } }
      $0.crossOrigin.origins.insert($1.lowercased())
    },
    Flag("--log-requests", nil, "Logs a line for each request.") { settings, _ in settings.logsRequests = true
    },
  ]

  private static let maintenance: [Flag] = [
    Flag(
      "--backup", "DIR",
      "Keeps a continuous backup in this folder, seconds behind the log. Creates the backup if needed."
    ) {
      $0.backup = $1
    },
    Flag(
      "--audit-seconds", \.auditSeconds, 0...31_536_000,
      "Seconds between background audits; by default 86400. 0 turns them off."),
    Flag(
      "--metrics-token", "TOKEN",
      "A bearer token that gives access to /metrics only. It needs 16 characters or more, and no spaces."
    ) {
      $0.metricsTokenHash = Token.hash(
        try required($1) { $0.count >= 16 && !$0.contains(where: \.isWhitespace) })
    },
  ]

  private static let mail: [Flag] = [
    Flag(
      "--smtp", "URL",
      "A mail server, as smtp://HOST:587 or smtps://HOST. A remote server must offer TLS."
    ) {
      $0.mailer.smtp = try required(SMTPRelay(url: $1))
    },
    Flag("--smtp-user", "NAME", "The user for --smtp.") { $0.mailer.smtpLogin.user = $1 },
    Flag("--smtp-password", "PASSWORD", "The password for --smtp-user.") {
      $0.mailer.smtpLogin.password = $1
    },
    Flag("--smtp-ca", "FILE", "The certificates to trust for --smtp, in PEM; by default the system's.") {
      $0.mailer.smtpLogin.authorities = try required($1, FileManager.default.isReadableFile(atPath:))
    },
    Flag("--sendmail", "PATH", "Sends mail through this sendmail-compatible program, which must exist.") {
      $0.mailer.sendmail = try required($1, FileManager.default.isExecutableFile(atPath:))
    },
    Flag(
      "--mail-folder", "DIR",
      "The folder that mail is written to without --smtp or --sendmail; by default STORE.mail."
    ) {
      $0.mailer.folder = Folder($1).absolute
    },
    Flag("--mail-from", "ADDRESS", "The sender of mail, like show@example.org.") {
      $0.mailer.sender = try required($1) { address in
        address.count { $0 == "@" } == 1 && !address.contains { $0.isWhitespace || "<>,".contains($0) }
      }
    },
    Flag("--public-url", "URL", "The server's public URL, like https://example.org. Links in mail use it.") {
      let url = URLComponents(string: $1, encodingInvalidCharacters: false)
      _ = try required(url) { $0.host != nil && $0.fragment == nil && $0.query == nil }
      $0.mailer.publicURL = $1.hasSuffix("/") ? String($1.dropLast()) : $1
    },
  ]

  private static let media: [Flag] = [
    Flag(
      "--apns", "KEY_FILE,KEY_ID,TEAM_ID,BUNDLE_ID",
      "Sends push notifications to Apple devices, with the key in a .p8 file."
    ) {
      try $0.pushes.setAPNs($1)
    },
    Flag("--apns-url", "ORIGIN[,SANDBOX_ORIGIN]", "The https origin of APNs; by default Apple's servers.") {
      try $0.pushes.setAPNsOrigins($1)
    },
    Flag(
      "--push-webhook", "URL,SECRET_FILE",
      "Posts each push notification to an https or loopback URL. The file holds the signing secret: whsec_ and 24 to 64 bytes in base64."
    ) { try $0.pushes.setWebhook($1) },
    Flag(
      "--picture-quota", \.pictures.quotaMiB, 0...1_000_000,
      "Each user's storage limit for pictures, in MiB; by default 100."),
    Flag(
      "--picture-seconds", \.pictures.seconds, 1...600,
      "How long a picture may take to decode; by default 20."),
  ]

  private static let signIn: [Flag] = [
    Flag("--apple", "CLIENT_ID", "Accepts Apple's ID tokens for this bundle id or services id. Repeatable.") {
      try $0.add(.apple($1))
    },
    Flag("--google", "CLIENT_ID", "Accepts Google's ID tokens for this client. Repeatable.") {
      try $0.add(.google($1))
    },
    Flag("--facebook", "APP_ID", "Accepts Facebook's ID tokens for this app. Repeatable.") {
      try $0.add(.facebook($1))
    },
    Flag(
      "--provider", "NAME,ISSUER,AUDIENCE,KEYS_URL",
      "Accepts another provider's ID tokens. KEYS_URL must be on https, or on loopback. Repeatable."
    ) {
      let parts = try required($1.split(separator: ",").map(String.init)) { $0.count == 4 && $0[0].isID }
      _ = try required(URLComponents(string: parts[3])) {
        $0.scheme == "https"
          || ($0.scheme == "http" && ["127.0.0.1", "[::1]", "localhost"].contains($0.host))
      }
      try $0.add(.init(name: parts[0], issuers: [parts[1]], audiences: [parts[2]], keysURL: parts[3]))
    },
    Flag(
      "--provider-keys", "NAME,KEYS_URL",
      "Fetches a provider's keys from another https or loopback URL. Give it after the option that adds the provider."
    ) {
      let parts = try required($1.split(separator: ",").map(String.init)) { $0.count == 2 }
      _ = try required(URLComponents(string: parts[1])) {
        $0.scheme == "https" || ($0.scheme == "http" && $0.isLoopback)
      }
      let index = try required($0.providers.firstIndex { $0.name == parts[0] })
      $0.providers[index].keysURL = parts[1]
    },
    Flag(
      "--fresh-login-seconds", \.freshLoginSeconds, 0...600,
      "How long after logging in a user may make sensitive changes without giving the password again; by default 600."
    ),
  ]

  private static let limits: [Flag] = [
    Flag(
      "--limit", "NAME=COUNT/SECONDS",
      "Sets a rate limit; NAME=off turns it off. The names are: \(Limit.allCases.map(\.name).joined(separator: ", ")). Repeatable."
    ) {
      let parts = try required($1.split(separator: "=").map(String.init)) { $0.count == 2 }
      let limit = try required(Limit.allCases.first { $0.name == parts[0] })
      $0.rates[limit] = parts[1] == "off" ? nil : try Rate(parts[1])
    },
    Flag("--no-rate-limits", nil, "Turns off all rate limits.") { settings, _ in settings.rates = [:] },
    Flag(
      "--hashers", \.hashers, 1...256,
      "How many passwords may be hashed at once; by default one per core, up to 4."),
    Flag(
      "--max-connections", \.connections.connections, 1...1_000_000,
      "The limit on open connections; by default 20000."),
    Flag(
      "--max-connections-per-address", \.connections.connectionsPerAddress, 1...1_000_000,
      "The limit on open connections from one IP address; by default no limit."),
    Flag(
      "--max-streams", \.streamsPerUser, 1...10_000,
      "The limit on live streams for each user or display; by default 32."),
    Flag(
      "--idle-seconds", \.connections.idleSeconds, 1...86_400,
      "How long a connection may be idle before it is closed; by default 60."),
  ]
}

private struct InvalidValue: Error {}

private func required<Value>(_ value: Value?, _ isValid: (Value) -> Bool = { _ in true }) throws -> Value {
  guard let value, isValid(value) else { throw InvalidValue() }
  return value
}

extension Rate {
  fileprivate init(_ text: String) throws {
    let numbers = try text.split(separator: "/").map { Int(try required(Int32($0)) { $0 > 0 }) }
    guard numbers.count == 2 else { throw InvalidValue() }
    self.init(count: numbers[0], period: .seconds(numbers[1]))
  }
}

extension Settings {
  /// A provider may be given again with another audience, but must keep the same issuer.
  fileprivate mutating func add(_ new: IdentityProvider.Settings) throws {
    guard let index = providers.firstIndex(where: { $0.name == new.name || $0.issuers == new.issuers }) else {
      return providers.append(new)
    }
    let old = providers[index]
    guard (old.name, old.issuers, old.keysURL) == (new.name, new.issuers, new.keysURL) else {
      throw InvalidValue()
    }
    providers[index].audiences.formUnion(new.audiences)
  }
}

import Tallybook
import TallybookCPostgres

extension PostgresLog {
  /// Its refusals quote nothing of the URL, and so no password.
  package static func check(_ address: BookAddress) throws {
    let url = address.url
    let malformed = Refusal.invalid(
      "bad_url", "The log must be a URL that libpq can read, such as postgresql://USER@HOST:5432/DATABASE.")
    guard let scheme = ["postgresql://", "postgres://"].first(where: url.hasPrefix),
      url.unicodeScalars.allSatisfy({ $0.properties.generalCategory != .control })
    else { throw malformed }

    // libpq would take a password that has a slash in it for a port and a database.
    let front = url.dropFirst(scheme.count).prefix { $0 != "?" }
    let hasSecret = front.lastIndex(of: "@").map { front[..<$0].contains(":") } == true
    let given = keywords(in: url)
    // An older libpq cannot read a URL with the keywords of a newer one.
    let names = given ?? url.split { "?&".contains($0) }.dropFirst().map { String($0.prefix { $0 != "=" }) }
    guard !hasSecret, !names.contains(where: isSecret) else {
      throw Refusal.invalid(
        "password_in_url",
        "The log's URL holds a password or a key, which would be stored with it. Take it out, and put the password in ~/.pgpass, "
          + "in the file that PGPASSFILE names, or in PGPASSWORD.")
    }
    guard given != nil else { throw malformed }
  }

  private static func isSecret(_ keyword: String) -> Bool {
    ["password", "secret", "scram_client_key", "scram_server_key"].contains(where: keyword.hasSuffix)
  }

  /// The settings that a URL has; nil if it cannot be read.
  private static func keywords(in url: String) -> [String]? {
    guard let options = PQconninfoParse(url, nil) else { return nil }
    defer { PQconninfoFree(options) }
    var (option, given) = (options, [String]())
    while let keyword = option.pointee.keyword {
      if option.pointee.val != nil { given.append(String(cString: keyword)) }
      option += 1
    }
    return given
  }
}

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
    guard !hasSecret, given?.contains(where: { $0.hasSuffix("password") || $0.hasSuffix("secret") }) != true
    else {
      throw Refusal.invalid(
        "password_in_url",
        "The log's URL holds a password, which would be stored with it. Take it out, and put it in ~/.pgpass, "
          + "in the file that PGPASSFILE names, or in PGPASSWORD.")
    }
    guard given != nil else { throw malformed }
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

import Tallybook

/// A JSON file whose records are parsed one at a time, so that each has a line and memory stays small.
struct JSONFile {
  /// A parsed value takes many times the room of its text.
  private static let largestValue = 8 << 20
  private static let mostMembers = 1000

  private let text: [UInt8]

  init(_ file: InputFile) throws {
    text = try file.wholeText()
    guard text.contains(where: { $0 > 32 }) else { throw Refusal.emptyFile }
  }

  /// Visits the elements of each top-level list, and of the list `name` in each top-level object.
  ///
  /// Gives the top-level objects, with that list emptied, to `document`. There may be several, as in JSON lines.
  func forEach(
    in name: String, record: (JSON, _ line: Int) throws -> Void, document: (JSON, _ line: Int) throws -> Void
  ) throws {
    var cursor = Cursor(text: text)
    while let first = cursor.skipSpace() {
      if first == "[" {
        try cursor.elements(record)
      } else if first == "{" {
        let line = cursor.line
        var members: [JSON.Member] = []
        try cursor.sequence(until: "}") { cursor in
          guard let key = try cursor.value().string, cursor.accept(":") else { throw cursor.malformed() }
          guard key.lowercased() == name, cursor.skipSpace() == "[" else {
            let value = try cursor.value()
            if members.count < Self.mostMembers { members.append(JSON.Member(key, value)) }
            return
          }
          try cursor.elements(record)
          if members.count < Self.mostMembers { members.append(JSON.Member(key, [])) }
        }
        try document(.object(members), line)
      } else {
        throw cursor.malformed()
      }
    }
  }

  private struct Cursor {
    let text: [UInt8]
    var offset = 0
    var line = 1

    private var next: Unicode.Scalar? { offset < text.count ? Unicode.Scalar(text[offset]) : nil }

    func malformed() -> Refusal {
      next == nil
        ? .invalid("truncated", "The file is cut short: its JSON stops at line \(line).")
        : .invalid("malformed_json", "This is not JSON, at line \(line).")
    }

    mutating func skipSpace() -> Unicode.Scalar? {
      while let next, next <= " " { step() }
      return next
    }

    mutating func accept(_ expected: Unicode.Scalar) -> Bool {
      guard skipSpace() == expected else { return false }
      step()
      return true
    }

    mutating func sequence(until close: Unicode.Scalar, element: (inout Cursor) throws -> Void) throws {
      step()
      if accept(close) { return }
      repeat { try element(&self) } while accept(",")
      guard accept(close) else { throw malformed() }
    }

    mutating func elements(_ visit: (JSON, Int) throws -> Void) throws {
      try sequence(until: "]") { cursor in
        _ = cursor.skipSpace()
        let line = cursor.line
        try visit(cursor.value(), line)
      }
    }

    /// Finds where a value ends by its brackets and quotes, and leaves the rest to the parser.
    mutating func value() throws -> JSON {
      _ = skipSpace()
      let (start, firstLine) = (offset, line)
      var (depth, isQuoted) = (0, false)
      while let next, isQuoted || depth > 0 || !",:]}".unicodeScalars.contains(next) {
        switch next {
        case "\\" where isQuoted: step()
        case "\"": isQuoted.toggle()
        case "[" where !isQuoted, "{" where !isQuoted: depth += 1
        case "]" where !isQuoted, "}" where !isQuoted: depth -= 1
        default: break
        }
        step()
      }
      guard next != nil else { throw malformed() }
      guard offset - start <= JSONFile.largestValue else {
        throw Refusal.tooLarge(
          "record_too_large", "The value that starts at line \(firstLine) is over 8 MiB.")
      }
      do {
        return try text[start..<offset].withUnsafeBytes { try JSON(parsing: $0) }
      } catch let refusal as Refusal {
        let message = "In the value that starts at line \(firstLine): \(refusal.message)"
        throw Refusal(refusal.code, reason: refusal.reason, message: message)
      }
    }

    private mutating func step() {
      guard let passed = next else { return }
      offset += 1
      if passed == "\n" || passed == "\r" && next != "\n" { line += 1 }
    }
  }
}

extension JSON {
  /// The member with this name in any letter case. Null counts as absent.
  subscript(loosely name: String) -> JSON? {
    let value = self[name] ?? members?.first { $0.name.folded == name.folded }?.value
    return value?.isNull == true ? nil : value
  }

  /// The value as text: a string, or a number or boolean that a tool wrote instead of a string.
  var spelling: String? {
    switch self {
    case .string(let text), .number(let text): text
    case .boolean(let value): value ? "True" : "False"
    default: nil
    }
  }
}

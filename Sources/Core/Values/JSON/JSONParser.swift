extension JSON {
  /// The deepest nesting that is read.
  package static let maximumDepth = 32

  /// Reads strict RFC 8259 JSON. Throws a `Refusal` that says what is wrong and where.
  package init(parsing bytes: Bytes) throws {
    var parser = JSONParser(bytes: bytes)
    self = try parser.value(depth: 1)
    guard parser.skipSpace() == nil else { throw parser.fault("text follows the value") }
  }

  package init(parsing text: String) throws { self = try text.withBytes { try JSON(parsing: $0) } }
}

/// A byte scanner: several times as fast as `JSONDecoder`, which also hides repeated names.
private struct JSONParser {
  let bytes: Bytes
  var offset = 0

  private var next: Unicode.Scalar? { offset < bytes.count ? Unicode.Scalar(bytes[offset]) : nil }

  func fault(_ what: String) -> Refusal {
    .invalid("malformed_json", "This is not JSON: \(what) at byte \(offset + 1).")
  }

  /// Passes over white space, and gives what follows it.
  @discardableResult
  mutating func skipSpace() -> Unicode.Scalar? {
    while next == " " || next == "\n" || next == "\r" || next == "\t" { offset += 1 }
    return next
  }

  mutating func value(depth: Int) throws -> JSON {
    switch skipSpace() {
    case "\"": return .string(try string())
    case "{":
      var members: [JSON.Member] = []
      members.reserveCapacity(8)
      try sequence(until: "}", depth: depth) { parser in
        guard parser.skipSpace() == "\"" else { throw parser.fault("expected a name in double quotes") }
        let name = try parser.string()
        parser.skipSpace()
        guard parser.accept(":") else { throw parser.fault("expected a colon") }
        members.append(JSON.Member(name, try parser.value(depth: depth + 1)))
      }
      return .object(members)
    case "[":
      var elements: [JSON] = []
      try sequence(until: "]", depth: depth) { elements.append(try $0.value(depth: depth + 1)) }
      return .array(elements)
    case "t": return try word("true", is: true)
    case "f": return try word("false", is: false)
    case "n": return try word("null", is: .null)
    default: return try number()
    }
  }

  private mutating func accept(_ expected: Unicode.Scalar) -> Bool {
    guard next == expected else { return false }
    offset += 1
    return true
  }

  private mutating func sequence(
    until close: Unicode.Scalar, depth: Int, element: (inout JSONParser) throws -> Void
  ) throws {
    guard depth <= JSON.maximumDepth else {
      throw Refusal.tooLarge("nested_too_deep", "JSON may be nested \(JSON.maximumDepth) deep at most.")
    }
    offset += 1
    skipSpace()
    if accept(close) { return }
    repeat {
      try element(&self)
      skipSpace()
    } while accept(",")
    guard accept(close) else { throw fault("expected a comma or \(close)") }
  }

  private mutating func word(_ spelling: String, is value: JSON) throws -> JSON {
    guard bytes[offset...].starts(with: spelling.utf8) else { throw fault("expected a value") }
    offset += spelling.utf8.count
    return value
  }

  private mutating func digits(else complaint: String) throws {
    let start = offset
    while let next, ("0"..."9").contains(next) { offset += 1 }
    guard offset > start else { throw fault(complaint) }
  }

  private mutating func number() throws -> JSON {
    let start = offset
    _ = accept("-")
    if !accept("0") { try digits(else: "expected a value") }
    if accept(".") { try digits(else: "expected a digit") }
    if accept("e") || accept("E") {
      _ = accept("+") || accept("-")
      try digits(else: "expected a digit")
    }
    return .number(String(decoding: Bytes(rebasing: bytes[start..<offset]), as: UTF8.self))
  }

  private mutating func string() throws -> String {
    offset += 1
    var text = try plainRun()
    while !accept("\"") {
      guard accept("\\") else {
        throw fault(next == nil ? "a string does not end" : "a control character is not escaped")
      }
      text.unicodeScalars.append(try escape())
      text += try plainRun()
    }
    return text
  }

  private mutating func plainRun() throws -> String {
    let start = offset
    while offset + 8 <= bytes.count, !bytes.word(at: offset).endsJSONRun { offset += 8 }
    while let next, next != "\"", next != "\\", next >= " " { offset += 1 }
    guard let text = String(utf8: Bytes(rebasing: bytes[start..<offset])) else {
      throw fault("a string is not UTF-8")
    }
    return text
  }

  private mutating func escape() throws -> Unicode.Scalar {
    guard let letter = next else { throw fault("a string does not end") }
    offset += 1
    switch letter {
    case "\"", "\\", "/": return letter
    case "b": return "\u{8}"
    case "f": return "\u{c}"
    case "n": return "\n"
    case "r": return "\r"
    case "t": return "\t"
    case "u":
      var code = try codeUnit()
      if (0xd800..<0xdc00).contains(code), accept("\\"), accept("u") {
        let low = try codeUnit()
        if (0xdc00..<0xe000).contains(low) { code = 0x10000 + (code - 0xd800) << 10 + (low - 0xdc00) }
      }
      guard let scalar = Unicode.Scalar(code) else { throw fault("half of a surrogate pair is missing") }
      return scalar
    default: throw fault("an escape is unknown")
    }
  }

  private mutating func codeUnit() throws -> Int {
    var code = 0
    for _ in 0..<4 {
      guard let digit = next.flatMap({ Character($0).hexDigitValue }) else {
        throw fault("expected four hexadecimal digits")
      }
      code = code << 4 | digit
      offset += 1
    }
    return code
  }
}

extension UInt64 {
  /// Whether one of its bytes cannot stand in a JSON string as it is.
  var endsJSONRun: Bool {
    bytes(below: 32) | bytes(equalTo: UInt8(ascii: "\"")) | bytes(equalTo: UInt8(ascii: "\\")) != 0
  }
}

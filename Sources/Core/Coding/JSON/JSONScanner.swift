/// Checks JSON and cuts it into tokens. It is several times as fast as `JSONDecoder`, which also hides repeated names.
@usableFromInline struct JSONScanner: ~Copyable {
  private let bytes: Bytes
  private var offset = 0
  /// The tokens, one after another.
  private var tokens: ByteWriter
  /// The unescaped copies of strings that had escapes. They are never longer than the text, so this buffer is
  /// never reallocated.
  private var unescaped: ByteWriter?

  private init(_ bytes: Bytes, tokens: consuming ByteWriter) {
    self.bytes = bytes
    self.tokens = tokens
  }

  /// Lends `body` the text's value. The tokens of a usual line fit on the stack.
  ///
  /// Not generic, since unspecialized code would look up the result's type for every text.
  @usableFromInline static func scan(_ text: Bytes, _ body: (JSONView) throws -> Void) throws {
    try withUnsafeTemporaryAllocation(byteCount: 1024, alignment: 8) { stack in
      var scanner = JSONScanner(
        text, tokens: ByteWriter(lent: stack.baseAddress.unsafelyUnwrapped, capacity: stack.count))
      try scanner.value(depth: 1)
      guard scanner.skipSpace() == nil else { throw scanner.fault("text follows the value") }
      try body(JSONView(token: scanner.token(at: 0)))
      _ = consume scanner
    }
  }

  private var tokenCount: Int { tokens.count / MemoryLayout<JSONView.Token>.stride }

  private func token(at index: Int) -> UnsafeMutablePointer<JSONView.Token> {
    tokens.storage.assumingMemoryBound(to: JSONView.Token.self) + index
  }

  @inline(__always)
  private mutating func add(_ token: JSONView.Token) {
    tokens.extend(by: MemoryLayout<JSONView.Token>.stride).initializeMemory(
      as: JSONView.Token.self, to: token)
  }

  @inline(__always)
  private var next: Unicode.Scalar? { offset < bytes.count ? Unicode.Scalar(bytes[offset]) : nil }

  @inline(never)
  private func fault(_ what: String) -> Refusal {
    .invalid("malformed_json", "This is not JSON: \(what) at byte \(offset + 1).")
  }

  /// Skips white space, and returns the next byte.
  @discardableResult
  @inline(__always)
  private mutating func skipSpace() -> Unicode.Scalar? {
    while let next, next <= " ", next == " " || next == "\n" || next == "\r" || next == "\t" { offset &+= 1 }
    return next
  }

  @inline(__always)
  private mutating func value(depth: Int) throws {
    try skipSpace() == "\"" ? string() : otherValue(depth: depth)
  }

  private mutating func otherValue(depth: Int) throws {
    switch next {
    case "{":
      try sequence(.object, until: "}", depth: depth) { scanner in
        guard scanner.skipSpace() == "\"" else { throw scanner.fault("expected a name in double quotes") }
        try scanner.string()
        scanner.skipSpace()
        guard scanner.accept(":") else { throw scanner.fault("expected a colon") }
        try scanner.value(depth: depth + 1)
      }
    case "[": try sequence(.array, until: "]", depth: depth) { try $0.value(depth: depth + 1) }
    case "t": try word("true", is: .true)
    case "f": try word("false", is: .false)
    case "n": try word("null", is: .null)
    default: try number()
    }
  }

  @inline(__always)
  private mutating func accept(_ expected: Unicode.Scalar) -> Bool {
    guard next == expected else { return false }
    offset += 1
    return true
  }

  private mutating func sequence(
    _ kind: JSONView.Kind, until close: Unicode.Scalar, depth: Int,
    element: (inout JSONScanner) throws -> Void
  ) throws {
    guard depth <= JSON.maximumDepth else {
      throw Refusal.tooLarge("nested_too_deep", "JSON may be nested \(JSON.maximumDepth) deep at most.")
    }
    let index = tokenCount
    var count = 0
    add(.init(kind))
    offset += 1
    skipSpace()
    if accept(close) { return }
    repeat {
      try element(&self)
      count += 1
      skipSpace()
    } while accept(",")
    guard accept(close) else { throw fault("expected a comma or \(close)") }
    token(at: index).pointee.count = count
    token(at: index).pointee.span = UInt32(tokenCount - index)
  }

  private mutating func word(_ spelling: StaticString, is kind: JSONView.Kind) throws {
    guard spelling ~= Bytes(rebasing: bytes[offset...].prefix(spelling.utf8CodeUnitCount)) else {
      throw fault("expected a value")
    }
    offset += spelling.utf8CodeUnitCount
    add(.init(kind))
  }

  private mutating func digits(else complaint: String) throws {
    let start = offset
    while let next, ("0"..."9").contains(next) { offset += 1 }
    guard offset > start else { throw fault(complaint) }
  }

  private mutating func number() throws {
    let start = offset
    _ = accept("-")
    if !accept("0") { try digits(else: "expected a value") }
    if accept(".") { try digits(else: "expected a digit") }
    if accept("e") || accept("E") {
      _ = accept("+") || accept("-")
      try digits(else: "expected a digit")
    }
    add(.init(.number, Bytes(rebasing: bytes[start..<offset])))
  }

  /// The fast path: most strings are ASCII without escapes, which one pass over their machine words confirms.
  @inline(__always)
  private mutating func string() throws {
    let (bytes, start) = (bytes, offset &+ 1)
    var (end, stops) = (start, 0 as UInt64)
    while stops == 0, end &+ 8 <= bytes.count {
      let word = bytes.word(at: end).littleEndian
      stops = word.jsonRunEnds | word & .eachByte(0x80)
      end &+= stops.trailingZeroBitCount &>> 3
    }
    guard stops != 0, bytes[end] == UInt8(ascii: "\"") else { return try anyString() }
    offset = end &+ 1
    add(.init(.string, Bytes(start: bytes.baseAddress?.advanced(by: start), count: end &- start)))
  }

  @inline(never)
  private mutating func anyString() throws {
    offset += 1
    let first = try plainRun()
    if accept("\"") { return add(.init(.string, first)) }
    var text = unescaped.take() ?? ByteWriter(capacity: bytes.count)
    let start = text.count
    text.append(first)
    while !accept("\"") {
      guard accept("\\") else {
        throw fault(next == nil ? "a string does not end" : "a control character is not escaped")
      }
      for byte in try escape().utf8 { text.append(byte) }
      text.append(try plainRun())
    }
    add(.init(.string, Bytes(rebasing: text.bytes[start...])))
    unescaped = consume text
  }

  @inline(__always)
  private mutating func plainRun() throws -> Bytes {
    let (bytes, start) = (bytes, offset)
    var end = start
    var stops: UInt64 = 0
    while stops == 0, end &+ 8 <= bytes.count {
      stops = bytes.word(at: end).littleEndian.jsonRunEnds
      end &+= stops.trailingZeroBitCount &>> 3
    }
    offset = end
    while stops == 0, let next, next != "\"", next != "\\", next >= " " { offset &+= 1 }
    let run = Bytes(start: bytes.baseAddress?.advanced(by: start), count: offset &- start)
    guard run.isASCII || String(utf8: run) != nil else { throw fault("a string is not UTF-8") }
    return run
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
  /// Nonzero if any byte needs escaping in a JSON string. The lowest set bit is in the first such byte.
  @inline(__always)
  var jsonRunEnds: UInt64 {
    bytes(below: 32) | bytes(equalTo: UInt8(ascii: "\"")) | bytes(equalTo: UInt8(ascii: "\\"))
  }
}

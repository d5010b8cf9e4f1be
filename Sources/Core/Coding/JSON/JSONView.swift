/// A value in a JSON text, read in place. The view is valid only inside the `read` that lends it.
@usableFromInline package struct JSONView {
  @usableFromInline package enum Kind: UInt8 { case null, `false`, `true`, number, string, array, object }

  /// A value. An array's token is followed by its elements, and an object's by alternating names and values.
  @usableFromInline struct Token {
    @usableFromInline let start: UnsafeRawPointer?
    /// The number of bytes, elements or members.
    @usableFromInline var count: Int
    /// How many tokens the value spans, including its contents.
    @usableFromInline var span: UInt32 = 1
    @usableFromInline let kind: Kind

    init(_ kind: Kind, _ bytes: Bytes? = nil) {
      (start, count, self.kind) = (bytes?.baseAddress, bytes?.count ?? 0, kind)
    }
  }

  @usableFromInline package struct Elements: Sequence, IteratorProtocol {
    @usableFromInline var token: UnsafePointer<Token>
    @usableFromInline package var count: Int

    @inlinable package mutating func next() -> JSONView? {
      guard count > 0 else { return nil }
      defer { (token, count) = (token + Int(token.pointee.span), count - 1) }
      return JSONView(token: token)
    }
  }

  @usableFromInline package struct Members: Sequence, IteratorProtocol {
    @usableFromInline var parts: Elements

    @inlinable package mutating func next() -> (name: JSONView, value: JSONView)? {
      guard let name = parts.next(), let value = parts.next() else { return nil }
      return (name, value)
    }
  }

  @usableFromInline let token: UnsafePointer<Token>

  @inlinable init(token: UnsafePointer<Token>) { self.token = token }

  /// Reads strict RFC 8259 JSON. Throws a `Refusal` that says what is wrong and where.
  @inlinable
  package static func read<Result>(_ text: Bytes, _ body: (JSONView) throws -> Result) throws -> Result {
    var result: Result?
    try JSONScanner.scan(text) { result = try body($0) }
    return result.unsafelyUnwrapped
  }

  @inlinable package var kind: Kind { token.pointee.kind }

  /// A string's UTF-8, or a number's digits. Empty for any other value.
  @inlinable package var bytes: Bytes {
    Bytes(start: token.pointee.start, count: token.pointee.start == nil ? 0 : token.pointee.count)
  }

  package var text: String { String(decoding: bytes, as: UTF8.self) }

  /// Empty unless the value is an array.
  package var elements: Elements {
    Elements(token: token + 1, count: kind == .array ? token.pointee.count : 0)
  }

  /// The members in order, including repeated names. Empty unless the value is an object.
  package var members: Members {
    Members(parts: Elements(token: token + 1, count: kind == .object ? 2 * token.pointee.count : 0))
  }
}

extension JSON {
  /// The deepest nesting that is read.
  package static let maximumDepth = 32

  package init(parsing bytes: Bytes) throws { self = try JSONView.read(bytes, JSON.init(_:)) }

  package init(parsing text: String) throws { self = try text.withBytes { try JSON(parsing: $0) } }

  package init(_ view: JSONView) {
    self =
      switch view.kind {
      case .null: .null
      case .false, .true: .boolean(view.kind == .true)
      case .number: .number(view.text)
      case .string: .string(view.text)
      case .array: .array(view.elements.map(JSON.init(_:)))
      case .object: .object(view.members.map { Member($0.text, JSON($1)) })
      }
  }

  /// Lends the value as if it had been read from a text.
  package func withView<Result>(_ body: (JSONView) throws -> Result) throws -> Result {
    try bytes.withUnsafeBytes { try JSONView.read($0, body) }
  }
}

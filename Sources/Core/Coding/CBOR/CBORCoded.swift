/// A value with a binary form.
@usableFromInline
package protocol CBORCoded {
  init(cbor reader: inout ByteReader) throws
  func write(cbor writer: inout ByteWriter)
}

extension CBORCoded {
  /// Decodes a value that takes up all of `bytes`.
  package init(cbor bytes: Bytes) throws {
    var reader = ByteReader(bytes)
    try self.init(cbor: &reader)
    guard reader.isAtEnd else { throw Malformed("bytes follow its end") }
  }

  package init(cbor bytes: [UInt8]) throws { self = try bytes.withUnsafeBytes { try Self(cbor: $0) } }

  package var cbor: [UInt8] { ByteWriter.collect { write(cbor: &$0) } }
}

extension Int: CBORCoded {
  @usableFromInline
  package init(cbor reader: inout ByteReader) throws {
    self = try reader.nextMajor == .negative ? ~reader.readHead(.negative) : reader.readHead(.unsigned)
  }

  @usableFromInline
  package func write(cbor writer: inout ByteWriter) {
    self < 0 ? writer.writeHead(.negative, ~self) : writer.writeHead(.unsigned, self)
  }
}

extension Bool: CBORCoded {
  @usableFromInline
  package init(cbor reader: inout ByteReader) throws {
    let byte = try reader.byte()
    guard byte == CBOR.true || byte == CBOR.false else { throw Malformed("an item is not a boolean") }
    self = byte == CBOR.true
  }

  @usableFromInline
  package func write(cbor writer: inout ByteWriter) { writer.append(self ? CBOR.true : CBOR.false) }
}

extension Double: CBORCoded {
  @usableFromInline
  package init(cbor reader: inout ByteReader) throws {
    guard try reader.byte() == CBOR.double else { throw Malformed("an item is not a double") }
    self.init(bitPattern: try reader.bigEndian())
  }

  @usableFromInline
  package func write(cbor writer: inout ByteWriter) {
    writer.append(CBOR.double)
    writer.append(bigEndian: bitPattern)
  }
}

extension ByteReader {
  /// The bytes of a text, which may not be UTF-8.
  @usableFromInline
  package mutating func readText() throws -> Bytes { try take(readHead(.text)) }
}

extension String: CBORCoded {
  @usableFromInline
  package init(cbor reader: inout ByteReader) throws {
    guard let text = String(utf8: try reader.readText()) else {
      throw Malformed("a text is not UTF-8")
    }
    self = text
  }

  @usableFromInline
  package func write(cbor writer: inout ByteWriter) {
    withBytes {
      writer.writeHead(.text, $0.count)
      writer.append($0)
    }
  }
}

extension Optional: CBORCoded where Wrapped: CBORCoded {
  @inlinable
  package init(cbor reader: inout ByteReader) throws {
    self = reader.readNull() ? nil : try Wrapped(cbor: &reader)
  }

  @inlinable
  package func write(cbor writer: inout ByteWriter) {
    if let self { self.write(cbor: &writer) } else { writer.writeNull() }
  }
}

extension Array: CBORCoded where Element: CBORCoded {
  @inlinable
  package init(cbor reader: inout ByteReader) throws {
    self = try (0..<reader.readCount(.array)).map { _ in try Element(cbor: &reader) }
  }

  @inlinable
  package func write(cbor writer: inout ByteWriter) {
    writer.writeHead(.array, count)
    for element in self { element.write(cbor: &writer) }
  }
}

extension Dictionary: CBORCoded where Key: TextCoded, Value: CBORCoded {
  @usableFromInline
  package init(cbor reader: inout ByteReader) throws {
    self.init()
    for _ in 0..<(try reader.readCount(.map)) {
      let key = try Key(cbor: &reader)
      self[key] = try Value(cbor: &reader)
    }
  }

  /// Writes the entries by key, so that equal dictionaries have equal bytes.
  @usableFromInline
  package func write(cbor writer: inout ByteWriter) {
    writer.writeHead(.map, count)
    for (key, value) in sorted(by: { $0.key.text < $1.key.text }) {
      key.write(cbor: &writer)
      value.write(cbor: &writer)
    }
  }
}

/// A value that is always encoded as text, such as an id, a choice or the name of a feed.
@usableFromInline
package protocol TextCoded: CBORCoded, JSONWritable {
  init?(text: String)
  /// Reads the text as UTF-8. A type with few spellings can compare bytes instead of creating a `String`.
  init?(spelling: Bytes)
  var text: String { get }
}

extension TextCoded {
  @inlinable
  package init?(spelling: Bytes) {
    guard let text = String(utf8: spelling) else { return nil }
    self.init(text: text)
  }

  @inlinable
  package init(cbor reader: inout ByteReader) throws {
    guard let value = Self(spelling: try reader.readText()) else { throw Malformed(textIsNo: Self.self) }
    self = value
  }

  @inlinable
  package func write(cbor writer: inout ByteWriter) { text.write(cbor: &writer) }
}

extension TextCoded where Self: RawRepresentable<String> {
  @inlinable
  package init?(text: String) { self.init(rawValue: text) }
  @inlinable
  package var text: String { rawValue }
}

extension TextCoded where Self: CodedAsDescription {
  @inlinable
  package init?(text: String) { self.init(text) }
  @inlinable
  package var text: String { description }
}

extension String: TextCoded {
  @usableFromInline
  package init?(text: String) { self = text }
  @usableFromInline
  package var text: String { self }
}

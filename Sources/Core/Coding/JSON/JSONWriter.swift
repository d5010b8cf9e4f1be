extension JSON: CustomStringConvertible {
  /// The value on one line.
  package var description: String { rendered(indent: nil) }

  /// The value over several lines, for people.
  package var indented: String { rendered(indent: 0) }

  package var bytes: [UInt8] { ByteWriter.collect { write(to: &$0) } }

  package func write(to writer: inout ByteWriter, indent: Int? = nil) {
    switch self {
    case .null: writer.append(utf8: "null")
    case .boolean(let value): writer.append(utf8: value ? "true" : "false")
    case .number(let digits): writer.append(utf8: digits)
    case .string(let text): writer.writeJSON(text)
    case .array(let elements):
      writer.writeJSONSequence(elements, between: ("[", "]"), indent: indent) { element, writer in
        element.write(to: &writer, indent: indent.map { $0 + 1 })
      }
    case .object(let members):
      writer.writeJSONSequence(members, between: ("{", "}"), indent: indent) { member, writer in
        writer.writeJSON(member.name)
        writer.append(utf8: indent == nil ? ":" : ": ")
        member.value.write(to: &writer, indent: indent.map { $0 + 1 })
      }
    }
  }

  private func rendered(indent: Int?) -> String {
    String(decoding: ByteWriter.collect { write(to: &$0, indent: indent) }, as: UTF8.self)
  }
}

extension ByteWriter {
  package mutating func writeJSON(_ number: Int) {
    if number < 0 { append(UInt8(ascii: "-")) }
    var (rest, width) = (number.magnitude, 1)
    while rest >= 10 { (rest, width) = (rest / 10, width + 1) }
    let digits = extend(by: width)
    rest = number.magnitude
    for place in (0..<width).reversed() {
      digits.storeBytes(of: 48 + UInt8(rest % 10), toByteOffset: place, as: UInt8.self)
      rest /= 10
    }
  }

  @usableFromInline mutating func writeJSON(_ text: String) { text.withBytes { writeJSON(utf8: $0) } }

  /// Besides what JSON requires, escapes DEL and the C1 controls, which a terminal would obey.
  mutating func writeJSON(utf8 bytes: Bytes) {
    var isPlain = true
    bytes.forEachWord {
      isPlain = isPlain && $0.jsonRunEnds | $0.bytes(equalTo: 0x7f) | $0.bytes(equalTo: 0xc2) == 0
    }
    append(UInt8(ascii: "\""))
    if isPlain { append(bytes) } else { append(escaping: bytes) }
    append(UInt8(ascii: "\""))
  }

  private mutating func append(escaping bytes: Bytes) {
    var rest = bytes[...]
    while var byte = rest.popFirst() {
      let isC1 = byte == 0xc2 && rest.first ?? 0xff < 0xa0
      if isC1 { byte = rest.removeFirst() }
      if byte == UInt8(ascii: "\"") || byte == UInt8(ascii: "\\") {
        append(UInt8(ascii: "\\"))
        append(byte)
      } else if byte == UInt8(ascii: "\n") {
        append(utf8: "\\n")
      } else if byte < 0x20 || byte == 0x7f || isC1 {
        append(utf8: "\\u00" + String(hex: [byte]))
      } else {
        append(byte)
      }
    }
  }

  fileprivate mutating func writeJSONSequence<Element>(
    _ elements: [Element], between brackets: (Unicode.Scalar, Unicode.Scalar), indent: Int?,
    write: (Element, inout ByteWriter) -> Void
  ) {
    append(UInt8(ascii: brackets.0))
    for (index, element) in elements.enumerated() {
      if index > 0 { append(UInt8(ascii: ",")) }
      if let indent { append(utf8: "\n" + String(repeating: "  ", count: indent + 1)) }
      write(element, &self)
    }
    if let indent, !elements.isEmpty { append(utf8: "\n" + String(repeating: "  ", count: indent)) }
    append(UInt8(ascii: brackets.1))
  }
}

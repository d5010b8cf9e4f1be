extension JSON: CustomStringConvertible {
  /// The value on one line.
  package var description: String { rendered(indent: nil) }

  /// The value over several lines, for people.
  package var indented: String { rendered(indent: 0) }

  package func write(to writer: inout ByteWriter, indent: Int? = nil) {
    switch self {
    case .null: writer.append(utf8: "null")
    case .boolean(let value): writer.append(utf8: value ? "true" : "false")
    case .number(let digits): writer.append(utf8: digits)
    case .string(let text): writer.writeJSONString(text)
    case .array(let elements):
      writer.writeJSONSequence(elements, between: ("[", "]"), indent: indent) { element, writer in
        element.write(to: &writer, indent: indent.map { $0 + 1 })
      }
    case .object(let members):
      writer.writeJSONSequence(members, between: ("{", "}"), indent: indent) { member, writer in
        writer.writeJSONString(member.name)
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
  /// Besides what JSON requires, escapes DEL and the C1 controls, which a terminal would obey.
  fileprivate mutating func writeJSONString(_ text: String) {
    append(UInt8(ascii: "\""))
    text.withBytes { bytes in
      var isPlain = true
      bytes.forEachWord {
        isPlain = isPlain && !$0.endsJSONRun && $0.bytes(equalTo: 0x7f) | $0.bytes(equalTo: 0xc2) == 0
      }
      if isPlain { return append(bytes) }
      var index = 0
      while index < bytes.count {
        var byte = bytes[index]
        index += 1
        let isC1 = byte == 0xc2 && bytes[index] < 0xa0
        if isC1 {
          byte = bytes[index]
          index += 1
        }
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
    append(UInt8(ascii: "\""))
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

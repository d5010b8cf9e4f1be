/// A value that writes its own JSON.
@usableFromInline
package protocol JSONWritable {
  func write(json output: inout ByteWriter) throws
}

extension Int: JSONWritable {
  @usableFromInline package func write(json output: inout ByteWriter) { output.writeJSON(self) }
}

extension Bool: JSONWritable {
  @usableFromInline package func write(json output: inout ByteWriter) {
    output.append(literal: self ? "true" : "false")
  }
}

extension Double: JSONWritable {
  /// JSON has no infinity, so a number that is not finite is written as text, which validation then refuses.
  @usableFromInline package func write(json output: inout ByteWriter) {
    isFinite ? output.append(utf8: description) : output.writeJSON(description)
  }
}

extension Amount: JSONWritable {
  @usableFromInline package func write(json output: inout ByteWriter) { output.append(utf8: description) }
}

extension Timestamp: JSONWritable {
  @usableFromInline package func write(json output: inout ByteWriter) {
    withText(padded: output.padsTimes) { output.writeJSON(utf8: $0) }
  }
}

extension LocalDate: JSONWritable {
  @usableFromInline package func write(json output: inout ByteWriter) { output.writeJSON(description) }
}

extension TextCoded {
  @inlinable package func write(json output: inout ByteWriter) { output.writeJSON(text) }
}

extension Optional: JSONWritable where Wrapped: JSONWritable {
  @inlinable package func write(json output: inout ByteWriter) throws {
    if let self { try self.write(json: &output) } else { output.append(literal: "null") }
  }
}

extension Array: JSONWritable where Element: JSONWritable {
  @inlinable package func write(json output: inout ByteWriter) throws {
    output.append(UInt8(ascii: "["))
    for index in indices {
      if index > 0 { output.append(UInt8(ascii: ",")) }
      try self[index].write(json: &output)
    }
    output.append(UInt8(ascii: "]"))
  }
}

/// Writes the members of an object, one after another.
@usableFromInline
package struct ObjectWriter {
  @usableFromInline var isEmpty = true

  package init(_ output: inout ByteWriter) { output.append(UInt8(ascii: "{")) }

  /// Starts a member, whose value the caller writes next.
  mutating func begin(_ name: String, in output: inout ByteWriter) {
    if !exchange(&isEmpty, with: false) { output.append(UInt8(ascii: ",")) }
    output.writeJSON(name)
    output.append(UInt8(ascii: ":"))
  }

  /// The name must need no escapes.
  @inlinable
  package mutating func put(_ name: StaticString, _ value: some JSONWritable, in output: inout ByteWriter)
    throws
  {
    output.append(literal: exchange(&isEmpty, with: false) ? "\"" : ",\"")
    output.append(literal: name)
    output.append(literal: "\":")
    try value.write(json: &output)
  }

  @inlinable
  package mutating func put(
    _ name: StaticString, ifPresent value: (some JSONWritable)?, in output: inout ByteWriter
  ) throws {
    if let value { try put(name, value, in: &output) }
  }

  package func finish(in output: inout ByteWriter) { output.append(UInt8(ascii: "}")) }
}

extension Schema {
  /// Checks the fields of a command or query, and writes their canonical binary form. The fields of `besides`
  /// are skipped, but may be suggested for a mistyped name.
  package func validate(json object: JSONView, besides: Schema?, into output: inout ByteWriter) throws {
    try validate(object, besides: besides, into: &output)
  }

  package func validated(_ object: JSONView, besides: Schema? = nil) throws -> [UInt8] {
    try ByteWriter.collect { try validate(object, besides: besides, into: &$0) }
  }

  package func validated(_ members: [JSON.Member]) throws -> [UInt8] {
    try JSON.object(members).withView { try validated($0) }
  }

  /// Checks the CBOR of a typed value, and refuses it as its JSON would be refused.
  package func validate(_ cbor: Bytes) throws {
    try ByteWriter.withScratch { try validate(CBORView(cbor), into: &$0) }
  }

  func validate<Input: InputValue>(_ object: Input, besides: Schema? = nil, into output: inout ByteWriter)
    throws
  {
    var validator = Validator<Input>()
    validator.record(object, self, besides: besides, path: { "" }, to: &output)
    if let refusal = validator.refusal { throw refusal }
  }
}

extension Shape {
  /// Checks one value, called `name` in the refusal, and decodes it.
  package func decode<Value: CBORCoded>(_ json: JSON, named name: String) throws -> Value {
    try ByteWriter.withScratch { output in
      var validator = Validator<JSONView>()
      try json.withView { validator.value($0, self, path: { name }, to: &output) }
      if let refusal = validator.refusal { throw refusal }
      return try Value(cbor: output.bytes)
    }
  }
}

/// Converts input to canonical CBOR, guided by a shape. Validation continues after a fault, since `too_large`
/// takes precedence over `invalid`.
private struct Validator<Input: InputValue> {
  var refusal: Refusal?

  /// A path is a closure, since it is needed only for a refusal.
  mutating func record(
    _ object: Input, _ schema: Schema, besides: Schema? = nil, path: () -> String, to output: inout ByteWriter
  ) {
    func name(_ field: String) -> String { path().isEmpty ? field : "\(path()).\(field)" }
    withUnsafeTemporaryAllocation(of: Input?.self, capacity: Fields.limit) { given in
      for index in schema.layout.indices { given.initializeElement(at: index, to: nil) }
      for (key, value) in object.members {
        if let index = key.fieldIndex(in: schema) {
          if given[index] != nil, Input.refusesRepeatedFields {
            reject("repeated_field", "Field '\(name(key.text))' is given twice.")
          }
          given[index] = value
        } else if besides.flatMap(key.fieldIndex(in:)) == nil {
          let hint = { key.text.suggestion(among: (schema.fields + (besides?.fields ?? [])).map(\.name)) }
          reject("unknown_field", "\(schema.name) has no field \(name(key.text).quoted).\(hint())")
        }
      }

      var fields = FieldWriter(&output)
      for (index, (_, traits)) in schema.layout.enumerated() {
        if let given = given[index], given.kind != .null {
          fields.begin(fieldAt: index, of: schema, in: &output)
          value(given, schema.fields[index].shape, path: { name(schema.fields[index].name) }, to: &output)
        } else if traits.contains(.required) {
          guard !traits.contains(.nullable) else { continue }
          let field = schema.fields[index]
          reject("missing_field", "Field '\(name(field.name))' is missing: give \(field.shape.expectation).")
        } else if given[index] != nil, traits.contains(.nullable) {
          fields.begin(fieldAt: index, of: schema, in: &output)
          output.writeNull()
        }
      }
      fields.finish(in: &output)
    }
  }

  mutating func value(_ input: Input, _ shape: Shape, path: () -> String, to output: inout ByteWriter) {
    // The value itself stays out of the message: it may be a password.
    if !write(input, shape, path: path, to: &output) {
      var hint = ""
      if case .choice(let names) = shape, input.kind == .string { hint = input.text.suggestion(among: names) }
      reject("bad_value", "Field '\(path())' must be \(shape.expectation).\(hint)")
    }
  }

  /// Returns false if the value as a whole does not have the shape.
  private mutating func write(_ input: Input, _ shape: Shape, path: () -> String, to output: inout ByteWriter)
    -> Bool
  {
    switch (shape, input.kind) {
    case (.boolean, .true), (.boolean, .false): return output.put(input.kind == .true)
    case (.integer(let range), _): return output.put(input.integer, in: range)
    case (.amount(let range), _): return output.put(input.amount, in: range)
    case (.number(let range), _): return output.put(input.number, in: range)
    case (.time, _): return output.put(input.time)
    case (.date, _): return output.put(input.date)
    case (.text(let length, let limit), .string):
      let text = input.bytes
      if let limit, text.count > limit {
        refuse(.tooLarge("text_too_long", "Field '\(path())' may hold \(limit) bytes of UTF-8 at most."))
      }
      return length?.contains(text.isASCII ? text.count : text.count { $0 & 0xc0 != 0x80 }) != false
        && output.put(BorrowedText(text))
    case (.id, .string): return input.bytes.isID && output.put(BorrowedText(input.bytes))
    case (.choice(let names), .string): return output.put(names.firstIndex(of: input.text).map { names[$0] })
    case (.formatted(_, let normalize), .string): return output.put(normalize(input.text))
    case (.list(let element, let bounds), .array):
      let count = input.elementCount
      if let limit = bounds?.upperBound, count > limit {
        refuse(.tooLarge("list_too_long", "Field '\(path())' may hold \(limit) items at most."))
      }
      output.writeHead(.array, count)
      for (index, item) in input.elements.enumerated() {
        value(item, element, path: { "\(path())[\(index)]" }, to: &output)
      }
      return bounds?.contains(count) != false
    case (.map(let keys, let values), .object):
      let members = input.members.map { (name: $0.text, key: $0, value: $1) }.sorted { $0.name < $1.name }
      output.writeHead(.map, members.count)
      var previous: String?
      for member in members {
        func name() -> String { "\(path()).\(member.name.prefix(64))" }
        if member.name == previous { reject("repeated_field", "Field '\(name())' is given twice.") }
        previous = member.name
        if !write(member.key, keys, path: path, to: &output) {
          reject("unknown_field", "The name of field '\(name())' must be \(keys.expectation).")
        }
        value(member.value, values, path: name, to: &output)
      }
      return true
    case (.record(let schema), .object):
      record(input, schema, path: path, to: &output)
      return true
    default: return false
    }
  }

  private mutating func reject(_ reason: String, _ message: @autoclosure () -> String) {
    if refusal == nil { refusal = .invalid(reason, message()) }
  }

  private mutating func refuse(_ new: Refusal) { refusal = refusal?.preceding(new) ?? new }
}

extension ByteWriter {
  /// Writes the value, and returns false if there is none.
  fileprivate mutating func put(_ value: (some CBORCoded)?) -> Bool {
    guard let value else { return false }
    value.write(cbor: &self)
    return true
  }

  fileprivate mutating func put<Value: CBORCoded>(_ value: Value?, in range: ClosedRange<Value>?) -> Bool {
    value.map { range?.contains($0) != false } == true && put(value)
  }
}

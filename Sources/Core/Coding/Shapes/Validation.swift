extension Schema {
  /// Checks the fields of a command or query, and gives their canonical binary form.
  /// The fields `besides` are passed over, and offered for a mistyped name.
  package func validated(_ object: JSONView, besides: Schema? = nil) throws -> [UInt8] {
    var validator = Validator()
    validator.record(object, self, besides: besides, path: { "" })
    if let refusal = validator.refusal { throw refusal }
    return validator.output.copy()
  }

  package func validated(_ members: [JSON.Member]) throws -> [UInt8] {
    try JSON.object(members).withView { try validated($0) }
  }

  /// Checks a typed value by the same rules as JSON.
  package func validate(_ cbor: [UInt8]) throws {
    var text = ByteWriter(capacity: 2 * cbor.count + 100)
    try cbor.withUnsafeBytes { try write(jsonOf: $0, to: &text) }
    _ = try JSONView.read(text.bytes) { try validated($0) }
  }
}

extension Shape {
  /// Checks one value, called `name` in the refusal, and decodes it.
  package func decode<Value: CBORCoded>(_ json: JSON, named name: String) throws -> Value {
    var validator = Validator()
    try json.withView { validator.value($0, self, path: { name }) }
    if let refusal = validator.refusal { throw refusal }
    return try Value(cbor: validator.output.copy())
  }
}

/// Turns JSON into CBOR along a shape. It goes on after a fault, since `too_large` outranks `invalid`.
private struct Validator: ~Copyable {
  var output = ByteWriter(capacity: 256)
  var refusal: Refusal?

  /// A path is a closure, since it is needed only for a refusal.
  mutating func record(_ object: JSONView, _ schema: Schema, besides: Schema? = nil, path: () -> String) {
    func name(_ field: String) -> String { path().isEmpty ? field : "\(path()).\(field)" }
    withUnsafeTemporaryAllocation(of: JSONView?.self, capacity: Fields.limit) { given in
      given.initialize(repeating: nil)
      for (key, value) in object.members {
        if let index = schema.index(of: key.bytes) {
          if given[index] != nil { reject("repeated_field", "Field '\(name(key.text))' is given twice.") }
          given[index] = value
        } else if besides?.index(of: key.bytes) == nil {
          let hint = { key.text.suggestion(among: (schema.fields + (besides?.fields ?? [])).map(\.name)) }
          reject("unknown_field", "\(schema.name) has no field \(name(key.text).quoted).\(hint())")
        }
      }

      var fields = FieldWriter(&output)
      for (index, (_, traits)) in schema.layout.enumerated() {
        if let given = given[index], given.kind != .null {
          fields.begin(fieldAt: index, of: schema, in: &output)
          value(given, schema.fields[index].shape, path: { name(schema.fields[index].name) })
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

  mutating func value(_ json: JSONView, _ shape: Shape, path: () -> String) {
    // The value itself stays out of the message: it may be a password.
    if !write(json, shape, path: path) {
      var hint = ""
      if case .choice(let names) = shape, json.kind == .string { hint = json.text.suggestion(among: names) }
      reject("bad_value", "Field '\(path())' must be \(shape.expectation).\(hint)")
    }
  }

  /// Returns false if the value as a whole does not have the shape.
  private mutating func write(_ json: JSONView, _ shape: Shape, path: () -> String) -> Bool {
    switch (shape, json.kind) {
    case (.boolean, .true), (.boolean, .false): return put(json.kind == .true)
    case (.integer(let range), .number):
      let exact = ScaledDecimal(utf8: json.bytes, decimals: 0).flatMap { $0.isExact ? $0.value : nil }
      return put(exact ?? Int(json.text), in: range)
    case (.amount(let range), .number):
      let amount = ScaledDecimal(utf8: json.bytes, decimals: 3).map { Amount(thousandths: $0.value) }
      return put(amount ?? Int(json.text).map(Amount.init(_:)), in: range)
    case (.number(let range), .number):
      return put(Double(json.text).flatMap { $0.isFinite ? $0 : nil }, in: range)
    case (.text(let length, let limit), .string):
      let text = json.bytes
      if let limit, text.count > limit {
        refuse(.tooLarge("text_too_long", "Field '\(path())' may hold \(limit) bytes of UTF-8 at most."))
      }
      return length?.contains(text.isASCII ? text.count : text.count { $0 & 0xc0 != 0x80 }) != false
        && put(utf8: text)
    case (.id, .string): return json.bytes.isID && put(utf8: json.bytes)
    case (.choice(let names), .string): return put(names.firstIndex(of: json.text).map { names[$0] })
    case (.spelled(_, let normalize), .string): return put(normalize(json.text))
    case (.time, .string): return put(Timestamp(utf8: json.bytes))
    case (.date, .string): return put(LocalDate(json.text))
    case (.list(let element, let count), .array):
      let elements = json.elements
      if let limit = count?.upperBound, elements.count > limit {
        refuse(.tooLarge("list_too_long", "Field '\(path())' may hold \(limit) items at most."))
      }
      output.writeHead(.array, elements.count)
      for (index, item) in elements.enumerated() { value(item, element, path: { "\(path())[\(index)]" }) }
      return count?.contains(elements.count) != false
    case (.map(let keys, let values), .object):
      let members = json.members.map { (name: $0.text, key: $0, value: $1) }.sorted { $0.name < $1.name }
      output.writeHead(.map, members.count)
      var previous: String?
      for member in members {
        func name() -> String { "\(path()).\(member.name.prefix(64))" }
        if member.name == previous { reject("repeated_field", "Field '\(name())' is given twice.") }
        previous = member.name
        if !write(member.key, keys, path: path) {
          reject("unknown_field", "The name of field '\(name())' must be \(keys.expectation).")
        }
        value(member.value, values, path: name)
      }
      return true
    case (.record(let schema), .object):
      record(json, schema, path: path)
      return true
    default: return false
    }
  }

  private mutating func put(utf8 text: Bytes) -> Bool {
    output.writeHead(.text, text.count)
    output.append(text)
    return true
  }

  private mutating func put(_ value: (some CBORCoded)?) -> Bool {
    guard let value else { return false }
    value.write(cbor: &output)
    return true
  }

  private mutating func put<Value: CBORCoded>(_ value: Value?, in range: ClosedRange<Value>?) -> Bool {
    value.map { range?.contains($0) != false } == true && put(value)
  }

  private mutating func reject(_ reason: String, _ message: @autoclosure () -> String) {
    if refusal == nil { refusal = .invalid(reason, message()) }
  }

  private mutating func refuse(_ new: Refusal) { refusal = refusal?.preceding(new) ?? new }
}

extension Schema {
  /// Checks the fields of a command or query, and gives their canonical binary form.
  /// A mistyped name may also be offered one of the fields `besides`.
  package func validated(_ members: [JSON.Member], besides: Schema? = nil) throws -> [UInt8] {
    var validator = Validator(besides: besides)
    validator.record(members, self, path: { "" })
    if let refusal = validator.refusal { throw refusal }
    return validator.output.copy()
  }

  /// Checks a typed value by the same rules as JSON.
  package func validate(_ cbor: [UInt8]) throws {
    _ = try validated(Shape.record(self).json(from: cbor).members ?? [])
  }
}

extension Shape {
  /// Checks one value, called `name` in the refusal, and decodes it.
  package func decode<Value: CBORCoded>(_ json: JSON, named name: String) throws -> Value {
    var validator = Validator()
    validator.value(json, self, path: { name })
    if let refusal = validator.refusal { throw refusal }
    return try Value(cbor: validator.output.copy())
  }
}

/// Turns JSON into CBOR along a shape. It goes on after a fault, since `too_large` outranks `invalid`.
private struct Validator: ~Copyable {
  var besides: Schema?
  var output = ByteWriter()
  var refusal: Refusal?

  /// A path is a closure, since it is needed only for a refusal.
  mutating func record(_ members: [JSON.Member], _ schema: Schema, path: () -> String) {
    func name(_ field: String) -> String { path().isEmpty ? field : "\(path()).\(field)" }
    var places = SIMD32<Int32>(repeating: -1)
    for (place, member) in members.enumerated() {
      guard let index = schema.index(of: member.name) else {
        let known = schema.fields + (path().isEmpty ? besides?.fields ?? [] : [])
        let hint = { member.name.suggestion(among: known.map(\.name)) }
        reject("unknown_field", "\(schema.name) has no field \(name(member.name).quoted).\(hint())")
        continue
      }
      if places[index] >= 0 { reject("repeated_field", "Field '\(name(member.name))' is given twice.") }
      places.set(lane: index, to: Int32(truncatingIfNeeded: place))
    }

    var fields = FieldWriter(&output)
    for index in schema.fields.indices {
      let traits = schema.fields[index].traits
      let given = places[index] < 0 ? nil : members[Int(places[index])].value
      if let given, !given.isNull {
        fields.begin(fieldAt: index, of: schema, in: &output)
        value(given, schema.fields[index].shape, path: { name(schema.fields[index].name) })
      } else if traits.contains(.required) {
        guard !traits.contains(.nullable) else { continue }
        let field = schema.fields[index]
        reject("missing_field", "Field '\(name(field.name))' is missing: give \(field.shape.expectation).")
      } else if given != nil, traits.contains(.nullable) {
        fields.begin(fieldAt: index, of: schema, in: &output)
        output.writeNull()
      }
    }
    fields.finish(in: &output)
  }

  mutating func value(_ json: JSON, _ shape: Shape, path: () -> String) {
    // The value itself stays out of the message: it may be a password.
    if !write(json, shape, path: path) {
      var hint = ""
      if case .choice(let names) = shape, let text = json.string { hint = text.suggestion(among: names) }
      reject("bad_value", "Field '\(path())' must be \(shape.expectation).\(hint)")
    }
  }

  /// Returns false if the value as a whole does not have the shape.
  private mutating func write(_ json: JSON, _ shape: Shape, path: () -> String) -> Bool {
    switch (shape, json) {
    case (.boolean, .boolean(let value)): return put(value)
    case (.integer(let range), .number(let digits)):
      let value = Int(digits) ?? ScaledDecimal(digits, decimals: 0).flatMap { $0.isExact ? $0.value : nil }
      return put(value, in: range)
    case (.amount(let range), .number(let digits)):
      return put(Int(digits).map(Amount.init(_:)) ?? Amount(digits), in: range)
    case (.number(let range), .number(let digits)):
      return put(Double(digits).flatMap { $0.isFinite ? $0 : nil }, in: range)
    case (.text(let length, let limit), .string(let text)):
      if let limit, text.utf8.count > limit {
        refuse(.tooLarge("text_too_long", "Field '\(path())' may hold \(limit) bytes of UTF-8 at most."))
      }
      return length?.contains(text.withBytes { $0.count { $0 & 0xc0 != 0x80 } }) != false && put(text)
    case (.id, .string(let text)): return text.isID && put(text)
    case (.choice(let names), .string(let text)): return put(names.first { $0 == text })
    case (.spelled(_, let normalize), .string(let text)): return put(normalize(text))
    case (.time, .string(let text)): return put(Timestamp(text))
    case (.date, .string(let text)): return put(LocalDate(text))
    case (.list(let element, let count), .array(let elements)):
      if let limit = count?.upperBound, elements.count > limit {
        refuse(.tooLarge("list_too_long", "Field '\(path())' may hold \(limit) items at most."))
      }
      output.writeHead(.array, elements.count)
      for (index, item) in elements.enumerated() { value(item, element, path: { "\(path())[\(index)]" }) }
      return count?.contains(elements.count) != false
    case (.map(let keys, let values), .object(let members)):
      output.writeHead(.map, members.count)
      var previous: String?
      for member in members.sorted(by: { $0.name < $1.name }) {
        func name() -> String { "\(path()).\(member.name.prefix(64))" }
        if member.name == previous { reject("repeated_field", "Field '\(name())' is given twice.") }
        previous = member.name
        if !write(.string(member.name), keys, path: path) {
          reject("unknown_field", "The name of field '\(name())' must be \(keys.expectation).")
        }
        value(member.value, values, path: name)
      }
      return true
    case (.record(let schema), .object(let members)):
      record(members, schema, path: path)
      return true
    default: return false
    }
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

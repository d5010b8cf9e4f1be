/// Reads what a server has answered, which may be of a later release than the schema.
///
/// Unlike validation, this checks no bounds and skips unknown fields. An unknown choice is dropped if its field is
/// optional; otherwise the enclosing item of the nearest list or dictionary is dropped.
extension Schema {
  package func cbor(ofAnswer json: JSON) throws -> [UInt8] {
    guard let cbor = try json.withView({ try record($0) }) else {
      throw Malformed("it holds a choice that this version does not know")
    }
    return cbor
  }

  fileprivate func record(_ json: JSONView) throws -> [UInt8]? {
    guard json.kind == .object else { throw Malformed("\(name) is not an object") }
    var given = [JSONView?](repeating: nil, count: fields.count)
    for (name, value) in json.members {
      if let index = index(of: name.bytes) { given[index] = value }
    }
    var output = ByteWriter()
    var entries = FieldWriter(&output)
    for (index, field) in fields.enumerated() {
      let needsValue = field.isRequired && !field.traits.contains(.nullable)
      guard let value = given[index], value.kind != .null else {
        if needsValue { throw Malformed("field '\(field.name)' is missing") }
        continue
      }
      guard let cbor = try field.shape.value(value, of: field) else {
        if needsValue { return nil }
        continue
      }
      entries.begin(fieldAt: index, of: self, in: &output)
      output.append(cbor)
    }
    entries.finish(in: &output)
    return output.copy()
  }
}

extension Shape {
  /// Nil for an unknown choice, and for a record whose required field has an unknown choice.
  fileprivate func value(_ json: JSONView, of field: Field) throws -> [UInt8]? {
    var mismatch: Malformed { Malformed("field '\(field.name)' is not \(expectation)") }
    func required(_ value: (some CBORCoded)?) throws -> [UInt8] {
      guard let value else { throw mismatch }
      return value.cbor
    }
    switch (self, json.kind) {
    case (.boolean, .true), (.boolean, .false): return (json.kind == .true).cbor
    case (.integer, _): return try required(json.integer)
    case (.amount, _): return try required(json.amount)
    case (.number, _): return try required(json.number)
    case (.time, _): return try required(json.time)
    case (.date, _): return try required(json.date)
    case (.text, .string), (.id, .string): return json.text.cbor
    case (.choice(let names), .string): return names.contains(json.text) ? json.text.cbor : nil
    case (.formatted(_, let normalize), .string): return normalize(json.text).map { $0.cbor }
    case (.list(let element, _), .array):
      let items = try json.elements.compactMap { try element.value($0, of: field) }
      return ByteWriter.collect { $0.writeHead(.array, items.count) } + items.joined()
    case (.map(let keys, let values), .object):
      let entries = try json.members.compactMap { member -> [UInt8]? in
        guard let key = try keys.value(member.name, of: field) else { return nil }
        return try values.value(member.value, of: field).map { key + $0 }
      }
      return ByteWriter.collect { $0.writeHead(.map, entries.count) } + entries.joined()
    case (.record(let schema), _): return try schema.record(json)
    default: throw mismatch
    }
  }
}

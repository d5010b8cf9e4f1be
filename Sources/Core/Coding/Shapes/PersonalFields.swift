/// Splits a record into its clear and personal fields, and joins them again.
extension Schema {
  /// Writes a map of just the fields that `isKept` chooses.
  package func write(
    _ source: Fields, keeping isKept: ((number: Int, traits: Field.Traits)) -> Bool,
    to writer: inout ByteWriter
  )
    throws
  {
    var output = FieldWriter(&writer)
    for (index, field) in layout.enumerated() where isKept(field) {
      guard let item = try source.item(field.number) else { continue }
      output.begin(fieldAt: index, of: self, in: &writer)
      writer.append(item)
    }
    output.finish(in: &writer)
  }

  /// Lends `body` the whole record, as `join` writes it.
  package func withJoined<Result>(clear: Bytes, personal: Bytes?, _ body: (Bytes) throws -> Result) throws
    -> Result
  {
    try ByteWriter.withScratch { whole in
      try join(
        clear: Fields(clear, of: self), personal: personal.map { try Fields($0, of: self) }, to: &whole)
      return try body(whole.bytes)
    }
  }

  /// Writes the whole record. If the personal part is missing, its required fields are written blank.
  package func join(clear: Fields, personal: Fields?, to writer: inout ByteWriter) throws {
    var output = FieldWriter(&writer)
    for (index, field) in layout.enumerated() {
      if let item = try clear.item(field.number) ?? personal?.item(field.number) {
        output.begin(fieldAt: index, of: self, in: &writer)
        writer.append(item)
      } else if field.traits.isPersonal, field.traits.needsValue {
        output.begin(fieldAt: index, of: self, in: &writer)
        fields[index].shape.writeBlank(to: &writer)
      }
    }
    output.finish(in: &writer)
  }
}

extension Field.Traits {
  fileprivate var needsValue: Bool { contains(.required) && !contains(.nullable) }
}

extension Shape {
  /// Writes what a fold sees in place of an erased value: zero, nothing, or the first choice.
  package func writeBlank(to writer: inout ByteWriter) {
    switch self {
    case .boolean: false.write(cbor: &writer)
    case .integer, .amount, .time, .date: 0.write(cbor: &writer)
    case .number: 0.0.write(cbor: &writer)
    case .text, .id: "".write(cbor: &writer)
    case .choice(let spellings), .formatted(let spellings, _): spellings[0].write(cbor: &writer)
    case .list: writer.writeHead(.array, 0)
    case .map: writer.writeHead(.map, 0)
    case .record(let schema):
      var output = FieldWriter(&writer)
      for (index, field) in schema.fields.enumerated() where field.traits.needsValue {
        output.begin(fieldAt: index, of: schema, in: &writer)
        field.shape.writeBlank(to: &writer)
      }
      output.finish(in: &writer)
    }
  }
}

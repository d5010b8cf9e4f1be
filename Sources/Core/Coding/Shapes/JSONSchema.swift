extension Shape {
  /// The shape as self-contained JSON Schema (2020-12).
  package var jsonSchema: JSON {
    func number(_ value: (some CustomStringConvertible)?) -> JSON? { value.map { .number($0.description) } }
    func numeric<Bound: CustomStringConvertible>(_ type: JSON, _ range: ClosedRange<Bound>?) -> JSON {
      JSON(present: [
        "type": type, "minimum": number(range?.lowerBound), "maximum": number(range?.upperBound),
      ])
    }
    switch self {
    case .boolean: return ["type": "boolean"]
    case .integer(let range): return numeric("integer", range)
    case .amount(let range): return numeric("number", range)
    case .number(let range): return numeric("number", range)
    case .text(let length, let bytes):
      return JSON(present: [
        "type": "string", "minLength": number(length?.lowerBound), "maxLength": number(length?.upperBound),
        "x-max-bytes": number(bytes),
      ])
    case .id: return ["type": "string", "pattern": "^[A-Za-z0-9._:|-]{1,64}$"]
    case .choice(let names): return ["type": "string", "enum": .array(names.map(JSON.string))]
    case .formatted(let examples, _):
      return ["type": "string", "examples": .array(examples.map(JSON.string))]
    case .time: return ["type": "string", "format": "date-time"]
    case .date: return ["type": "string", "format": "date"]
    case .list(let element, let count):
      return JSON(present: [
        "type": "array", "items": element.jsonSchema, "minItems": number(count?.lowerBound),
        "maxItems": number(count?.upperBound),
      ])
    case .map(let keys, let values):
      return ["type": "object", "propertyNames": keys.jsonSchema, "additionalProperties": values.jsonSchema]
    case .record(let schema):
      return [
        "title": .string(schema.name), "description": .string(schema.summary), "type": "object",
        "properties": .object(
          schema.fields.map { JSON.Member($0.name, $0.jsonSchema(isNumbered: !schema.isKeyedByName)) }),
        "required": .array(schema.fields.filter(\.isRequired).map { .string($0.name) }),
        "additionalProperties": false,
      ]
    }
  }
}

extension Field {
  fileprivate func jsonSchema(isNumbered: Bool) -> JSON {
    let value: JSON =
      traits.contains(.nullable) ? ["anyOf": [shape.jsonSchema, ["type": "null"]]] : shape.jsonSchema
    let annotations = JSON(present: [
      "description": .string(summary), "default": defaultValue.flatMap { try? JSON(parsing: $0) },
      "x-field": isNumbered ? JSON(number) : .none,
      "x-personal": traits.contains(.personal) ? .boolean(true) : .none,
      "x-secret": traits.contains(.secret) ? .boolean(true) : .none,
    ])
    return .object((annotations.members ?? []) + (value.members ?? []).filter { $0.name != "description" })
  }
}

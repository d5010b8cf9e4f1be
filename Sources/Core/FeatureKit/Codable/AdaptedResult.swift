/// What an own command or query gives back.
struct AdaptedResult<Result: Codable & Sendable>: Adapter {
  /// A result is a JSON object, so one that is no struct goes under `value`.
  struct Value: Codable, Sendable {
    private enum CodingKeys: CodingKey { case value }

    let result: Result

    init(_ result: Result) { self.result = result }

    init(from decoder: any Decoder) throws {
      result =
        try isStruct
        ? Result(from: decoder)
        : decoder.container(keyedBy: CodingKeys.self).decode(Result.self, forKey: .value)
    }

    func encode(to encoder: any Encoder) throws {
      if isStruct { return try result.encode(to: encoder) }
      var container = encoder.container(keyedBy: CodingKeys.self)
      try container.encode(result, forKey: .value)
    }
  }

  let value: Value
  let bytes: [UInt8]

  var unwrapped: any Sendable { value.result }

  private static var isStruct: Bool { schema.name != wrapperName }
  private static var wrapperName: String { "value" }

  /// A receipt keeps the result, and nothing says what in it is personal. So all of it is.
  static func describe() throws -> Schema {
    let finding = try ShapeProbe.examine(Result.self)
    if case .record(let own) = finding.shape, finding.traits.isEmpty {
      return Schema(own.name, "", own.fields.map { $0.adding(.personal) }, isKeyedByName: true)
    }
    let field = Field(
      1, wrapperName, finding.shape, traits: finding.traits.union([.required, .personal]), "")
    return Schema(wrapperName, "", [field], isKeyedByName: true)
  }
}

extension Encodable where Self: Decodable & Sendable {
  static var resultAdapter: any SchemaValue.Type { AdaptedResult<Self>.self }

  static func adapting(_ result: some Sendable) throws -> (any SchemaValue)? {
    try (result as? Self).map { try AdaptedResult<Self>(.init($0)) }
  }
}

/// A command or query as it goes over the wire: its name, and its fields in JSON.
struct Call: Sendable, Equatable {
  let name: String
  private(set) var fields: [JSON.Member]

  init(_ name: String, _ fields: JSON) { (self.name, self.fields) = (name, fields.members ?? []) }

  /// Validates the message's fields as the server would.
  init<Message: BookMessage>(_ message: Message) throws {
    let codec = Message.codec
    if let mistake = codec.mistake {
      throw Refusal.invalid("bad_type", "\(Message.self) cannot be sent. \(mistake)")
    }
    let cbor = try ByteWriter.collect { try codec.write(validating: message, to: &$0) }
    self.init(codec.schema.name, try Shape.record(codec.schema).json(from: cbor))
  }

  var json: JSON { .object(fields) }

  /// A copy with a field set to `value`. A nil value changes nothing.
  func setting(_ field: String, to value: JSON?) -> Call {
    guard let value else { return self }
    var call = self
    call.fields = fields.filter { $0.name != field } + [JSON.Member(field, value)]
    return call
  }

  /// A copy with the zone for its local day, unless the message has its own `zone` field, as a show does.
  func `in`(_ zone: Zone?, as schema: Schema) -> Call {
    schema["zone"] == nil ? setting("zone", to: zone.map { .string($0.description) }) : self
  }
}

extension JSON {
  /// The result of a command or query: `Void`, a generated type, or a `Codable` one.
  func result<Value: Sendable>(as _: Value.Type = Value.self) throws -> Value {
    do {
      let value: any Sendable =
        if let type = Self.box(for: Value.self) { try type.init(answer: self).unwrapped } else { () }
      guard let value = value as? Value else { throw Malformed("it is neither generated nor Codable") }
      return value
    } catch {
      throw Refusal(
        .unavailable, reason: "unreadable_answer",
        message: "The server's answer is no \(Value.self), for \(error). The app may need an update.")
    }
  }

  static func box(for result: Any.Type) -> (any SchemaValue.Type)? {
    result as? any SchemaValue.Type ?? (result as? any (Codable & Sendable).Type)?.box
  }
}

extension Encodable where Self: Decodable & Sendable {
  fileprivate static var box: any SchemaValue.Type { CodableResult<Self>.self }
}

extension SchemaValue {
  fileprivate init(answer: JSON) throws { try self.init(cbor: Self.schema.cbor(ofAnswer: answer)) }
}

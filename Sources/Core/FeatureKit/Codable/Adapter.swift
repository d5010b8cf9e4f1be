import Synchronization

/// Gives a `Codable` value what the generator gives a standard one: a schema and a binary form.
protocol Adapter: SchemaValue {
  associatedtype Value: Codable & Sendable

  var value: Value { get }
  var bytes: [UInt8] { get }

  init(value: Value, bytes: [UInt8])

  /// Works out the schema. Throws if the type cannot have one.
  static func describe() throws -> Schema
}

private let knownSchemas = Mutex<[ObjectIdentifier: Result<Schema, any Error>]>([:])

extension Adapter {
  /// What `describe` gives, worked out once for each type.
  static func described() throws -> Schema {
    if let known = knownSchemas.withLock({ $0[ObjectIdentifier(self)] }) { return try known.get() }
    let outcome = Result { try describe() }
    knownSchemas.withLock { $0[ObjectIdentifier(self)] = outcome }
    return try outcome.get()
  }

  /// Empty for a type that has none. No book opens with such a type in its features.
  static var schema: Schema { (try? described()) ?? Schema("\(Value.self)", "", []) }

  /// Why the type has no schema.
  static var mistake: String? {
    do { _ = try described() } catch { return "\(Value.self): \(error)" }
    return nil
  }

  init(_ value: Value) throws { self.init(value: value, bytes: try Self.schema.encode(value)) }

  init(cbor reader: inout ByteReader) throws { try self.init(decoding: &reader) }

  init(decoding reader: inout ByteReader) throws {
    let bytes = Array(try reader.skipItem())
    self.init(value: try Self.schema.decode(Value.self, from: bytes), bytes: bytes)
  }

  func write(cbor writer: inout ByteWriter) { writer.append(bytes) }

  var unwrapped: any Sendable { value }

  /// The value's fields, and a made-up value.
  static func examine() throws -> (fields: [Field], sample: Value) {
    let finding = try ShapeProbe.examine(Value.self)
    guard case .record(let schema) = finding.shape else { throw Malformed("It must be a struct.") }
    return (schema.fields, finding.sample)
  }

  static func schema(named name: String, _ summary: String, _ fields: [Field]) throws -> Schema {
    guard name.isID else { throw Malformed("Its name must be \(String.idRule).") }
    return Schema(name, summary, fields, isKeyedByName: true)
  }
}

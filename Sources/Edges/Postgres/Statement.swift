import TallybookCPostgres
import TallybookValues

/// SQL with its parameters. What is interpolated travels as a parameter, and never becomes part of the text.
struct Statement: ExpressibleByStringInterpolation, StringInterpolationProtocol {
  private(set) var text = ""
  private(set) var parameters: [(type: Oid, bytes: [UInt8])] = []

  init(stringLiteral text: StaticString) { appendLiteral(text) }
  init(stringInterpolation: Statement) { self = stringInterpolation }
  init(literalCapacity: Int, interpolationCount: Int) {}

  mutating func appendLiteral(_ literal: StaticString) { text += literal.description }

  mutating func appendInterpolation<Value: Parameter>(_ value: Value) {
    add(value.binary, as: Value.types.one)
  }

  /// An array of one dimension.
  mutating func appendInterpolation<Value: Parameter>(each values: [Value]) {
    let array = ByteWriter.collect { writer in
      // Its dimensions, whether it has nulls, its type, its length and its first index
      for word in [1, 0, Int(Value.types.one), values.count, 1] {
        writer.append(bigEndian: UInt64(word), width: 4)
      }
      for bytes in values.map(\.binary) {
        writer.append(bigEndian: UInt64(bytes.count), width: 4)
        writer.append(bytes)
      }
    }
    add(array, as: Value.types.array)
  }

  private mutating func add(_ bytes: [UInt8], as type: Oid) {
    parameters.append((type, bytes))
    text += "$\(parameters.count)"
  }
}

/// A value in the binary form of a PostgreSQL type.
protocol Parameter {
  /// The ids that `pg_type` has for the type and for an array of it.
  static var types: (one: Oid, array: Oid) { get }
  var binary: [UInt8] { get }
}

/// `bigint`
extension Int: Parameter {
  static let types: (one: Oid, array: Oid) = (20, 1016)
  var binary: [UInt8] { withUnsafeBytes(of: Int64(self).bigEndian, Array.init) }
}

/// `text`
extension String: Parameter {
  static let types: (one: Oid, array: Oid) = (25, 1009)
  var binary: [UInt8] { Array(utf8) }
}

/// `bytea`
extension [UInt8]: Parameter {
  static var types: (one: Oid, array: Oid) { (17, 1001) }
  var binary: [UInt8] { self }
}

import Tallybook
import TallybookCSQLite

/// A value as SQLite has it.
enum SQLValue {
  case null
  case integer(Int)
  case real(Double)
  case text(String)
  case blob([UInt8])

  init(_ value: OpaquePointer?) {
    func bytes(from start: UnsafeRawPointer?) -> Bytes {
      Bytes(start: start, count: start == nil ? 0 : Int(sqlite3_value_bytes(value)))
    }
    self =
      switch sqlite3_value_type(value) {
      case SQLITE_INTEGER: .integer(Int(sqlite3_value_int64(value)))
      case SQLITE_FLOAT: .real(sqlite3_value_double(value))
      case SQLITE_TEXT: .text(String(decoding: bytes(from: sqlite3_value_text(value)), as: UTF8.self))
      case SQLITE_BLOB: .blob(Array(bytes(from: sqlite3_value_blob(value))))
      default: .null
      }
  }

  static func arguments(_ values: UnsafeMutablePointer<OpaquePointer?>?, count: Int32) -> [SQLValue] {
    UnsafeBufferPointer(start: values, count: Int(count)).map(SQLValue.init)
  }

  /// Sets this value as the result of an SQL function or a column.
  func give(to context: OpaquePointer?) {
    let copied = unsafeBitCast(-1, to: sqlite3_destructor_type.self)
    switch self {
    case .null: sqlite3_result_null(context)
    case .integer(let number): sqlite3_result_int64(context, Int64(number))
    case .real(let number): sqlite3_result_double(context, number)
    case .text(let text): sqlite3_result_text(context, text, Int32(clamping: text.utf8.count), copied)
    case .blob(let bytes): sqlite3_result_blob(context, bytes, Int32(clamping: bytes.count), copied)
    }
  }

  var text: String? { if case .text(let text) = self { text } else { nil } }

  /// JSON has neither bytes nor infinity, so those become text.
  var json: JSON {
    switch self {
    case .null: .null
    case .integer(let number): JSON(number)
    case .real(let number): number.isFinite ? .number(String(number)) : .string(String(number))
    case .text(let text): .string(text)
    case .blob(let bytes): .string(String(hex: bytes))
    }
  }
}

import TallybookCPostgres

/// A statement's result, in binary form.
final class Rows: RandomAccessCollection {
  /// Reads a row's columns from left to right.
  struct Row {
    fileprivate let rows: Rows
    fileprivate let number: Int32
    fileprivate var column: Int32 = 0

    /// A null is empty.
    mutating func bytes() -> [UInt8] {
      defer { column += 1 }
      let length = Int(PQgetlength(rows.handle, number, column))
      return Array(UnsafeRawBufferPointer(start: PQgetvalue(rows.handle, number, column), count: length))
    }

    mutating func text() -> String { String(decoding: bytes(), as: UTF8.self) }

    /// An integer of any width, or a boolean.
    mutating func integer() -> Int { bytes().reduce(0) { $0 &<< 8 | Int($1) } }
  }

  /// The parts of an error or a notice. libpq names them by characters, which Swift does not import.
  enum ReportField: Unicode.Scalar {
    case severity = "V"
    case code = "C"
    case message = "M"
    case sourceFunction = "R"
  }

  private let handle: OpaquePointer

  init(_ handle: OpaquePointer) { self.handle = handle }

  deinit { PQclear(handle) }

  var startIndex: Int { 0 }
  var endIndex: Int { Int(PQntuples(handle)) }

  subscript(number: Int) -> Row { Row(rows: self, number: Int32(number)) }

  /// The first column of the first row, if there is one.
  var integer: Int? {
    var row = first
    return row?.integer()
  }

  var status: ExecStatusType { PQresultStatus(handle) }

  /// Without the details, which may quote a row.
  var error: DatabaseError? {
    Self.field(.message, of: handle).map {
      DatabaseError(message: $0, code: Self.field(.code, of: handle))
    }
  }

  static func field(_ field: ReportField, of result: OpaquePointer?) -> String? {
    PQresultErrorField(result, Int32(field.rawValue.value)).map { String(cString: $0) }
  }
}

import TallybookFeatureKit

/// When each field of a row was last set, so that the edit with the later `at` wins, whichever arrives first.
///
/// The times are stored at the end of the row. Fields that were set together share one time, and a row that
/// was never edited stores no times.
struct EditTimes<Field: NumberedField>: TableValue, CBORCoded, Equatable {
  private struct Edit: Equatable {
    /// A bit for each field that was last set by this edit.
    var fields: Int
    let at: Timestamp
  }

  private var edits: [Edit] = []

  init() {}

  init(cbor reader: inout ByteReader) throws {
    while !reader.isAtEnd { edits.append(try Edit(fields: reader.property(), at: reader.property())) }
  }

  func write(cbor writer: inout ByteWriter) {
    for edit in edits {
      writer.property(edit.fields)
      writer.property(edit.at)
    }
  }

  /// Whether an edit at `time` has to be recorded. An edit older than the field's last edit is ignored. A
  /// newer edit is recorded even if it repeats the value, since it must overrule older edits that have yet to
  /// arrive.
  func admits(_ field: Field, at time: Timestamp, isChange: Bool) -> Bool {
    guard let last = edits.first(where: { $0.fields & 1 << field.index != 0 })?.at else { return true }
    return last < time || (last == time && isChange)
  }

  mutating func note(_ fields: some Sequence<Field>, at time: Timestamp) {
    let bits = fields.reduce(0) { $0 | 1 << $1.index }
    for index in edits.indices { edits[index].fields &= ~bits }
    edits.append(Edit(fields: bits, at: time))
    edits.removeAll { $0.fields == 0 }
  }
}

/// A field that rows identify by a small number.
protocol NumberedField {
  /// The field's number in stored rows, which must never change.
  var index: Int { get }
}

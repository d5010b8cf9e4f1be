import TallybookEngine

// Most commands read or write these rows, and `Row` takes several times as long as spelling them out.

extension Workout: TableValue {
  init(row reader: inout ByteReader) throws {
    kind = try reader.property()
    start = try reader.property()
    date = try reader.property()
    minutes = try reader.property()
    meters = try reader.property()
    kcal = try reader.property()
    amendedAt = try EditTimes(row: &reader)
  }

  func write(row writer: inout ByteWriter) {
    writer.property(kind)
    writer.property(start)
    writer.property(date)
    writer.property(minutes)
    writer.property(meters)
    writer.property(kcal)
    amendedAt.write(row: &writer)
  }
}

import TallybookEngine

// Most commands read or write these rows, and `Row` takes several times as long as spelling them out.

extension Account: TableValue {
  package init(row reader: inout ByteReader) throws {
    username = try reader.property()
    role = try reader.property()
    homeZone = try reader.property()
    language = try reader.property()
    healthVisibility = try reader.property()
    focusVisibility = try reader.property()
  }

  package func write(row writer: inout ByteWriter) {
    writer.property(username)
    writer.property(role)
    writer.property(homeZone)
    writer.property(language)
    writer.property(healthVisibility)
    writer.property(focusVisibility)
  }
}

extension Amount: CBORCoded {
  @usableFromInline package init(cbor reader: inout ByteReader) throws {
    self.init(thousandths: try Int(cbor: &reader))
  }
  @usableFromInline package func write(cbor writer: inout ByteWriter) { thousandths.write(cbor: &writer) }
}

extension Timestamp: CBORCoded {
  @usableFromInline package init(cbor reader: inout ByteReader) throws {
    self.init(milliseconds: try Int(cbor: &reader))
  }
  @usableFromInline package func write(cbor writer: inout ByteWriter) { milliseconds.write(cbor: &writer) }
}

extension LocalDate: CBORCoded {
  @usableFromInline package init(cbor reader: inout ByteReader) throws {
    self.init(ordinal: try Int(cbor: &reader))
  }
  @usableFromInline package func write(cbor writer: inout ByteWriter) { ordinal.write(cbor: &writer) }
}

extension Zone: TextCoded {
  @usableFromInline package init?(spelling: Bytes) {
    guard let zone = "UTC" ~= spelling ? .utc : String(utf8: spelling).flatMap(Zone.init(_:)) else {
      return nil
    }
    self = zone
  }
}

extension Clearable: CBORCoded where Value: CBORCoded {
  @usableFromInline package init(cbor reader: inout ByteReader) throws {
    self = try Value?(cbor: &reader).map(Self.set) ?? .clear
  }

  @usableFromInline package func write(cbor writer: inout ByteWriter) { value.write(cbor: &writer) }
}

extension Amount {
  /// Whether the amount has at most 15 digits, and so survives the conversion to a double that `Codable`
  /// makes.
  var survivesDouble: Bool { thousandths.magnitude < 1_000_000_000_000_000 }
}

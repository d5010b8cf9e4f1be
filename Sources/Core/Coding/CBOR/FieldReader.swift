/// Reads a map of numbered fields in one pass, or an event's clear and personal maps side by side.
///
/// Ask for each field once. Any order works, but the order of writing is fastest. Fields that are not asked
/// for are skipped.
@usableFromInline
package struct FieldReader {
  @usableFromInline
  struct Map {
    @usableFromInline var reader: ByteReader
    /// The number of unread entries.
    var remaining: Int

    /// Consumes the next key, if it is `number`.
    @inline(__always)
    mutating func accept(_ number: Int) -> Bool {
      guard remaining > 0, let first = reader.next else { return false }
      if number < 24 {
        guard Int(first) == number else { return false }
        reader.offset &+= 1
      } else {
        guard first == 24, reader.remaining > 1, Int(reader.bytes[reader.offset &+ 1]) == number else {
          return false
        }
        reader.offset &+= 2
      }
      remaining &-= 1
      return true
    }

    /// The offset of an unread field's value.
    func offset(of number: Int) throws -> Int? {
      var reader = reader
      for _ in 0..<remaining {
        if try reader.readHead(.unsigned) == number { return reader.offset }
        try reader.skipItem()
      }
      return nil
    }

    /// Adds the numbers of the unread fields to a bit set.
    func list(in numbers: inout Int) throws {
      var reader = reader
      for _ in 0..<remaining {
        _ = try reader.readFieldNumber(notIn: &numbers)
        try reader.skipItem()
      }
    }

    mutating func skipRest() throws {
      for _ in 0..<2 * exchange(&remaining, with: 0) { try reader.skipItem() }
    }
  }

  /// The map that holds the field that was found last.
  @usableFromInline var current: Map
  private var other = Map(reader: ByteReader(Bytes(start: nil, count: 0)), remaining: 0)
  /// A bit for each field read so far or, once `isListed`, for every field present.
  private var numbers = 0
  private var isListed = false
  /// The offset at which `current` resumes after a field was read out of order.
  private var resumption: Int?

  /// Starts reading the map at the position of `reader`.
  @usableFromInline package init(_ reader: ByteReader) throws {
    var reader = reader
    let count = try reader.readCount(.map)
    current = Map(reader: reader, remaining: count)
  }

  fileprivate init(clear: Bytes, personal: Bytes) throws {
    try self.init(ByteReader(clear))
    other = try FieldReader(ByteReader(personal)).current
  }

  @inlinable
  package mutating func required<Value: CBORCoded>(_ number: Int) throws -> Value {
    try seek(required: number)
    return try Value(cbor: &current.reader)
  }

  @inlinable
  package mutating func optional<Value: CBORCoded>(_ number: Int) throws -> Value? {
    try seek(number) ? Value(cbor: &current.reader) : nil
  }

  /// The encoding of a field's value, or nil if it is absent.
  package mutating func item(_ number: Int) throws -> Bytes? {
    try seek(number) ? current.reader.skipItem() : nil
  }

  package mutating func byteString(_ number: Int) throws -> Bytes? {
    try seek(number) ? current.reader.readByteString() : nil
  }

  /// Skips the remaining fields, and returns a reader positioned after the map.
  @usableFromInline package mutating func finish() throws -> ByteReader {
    resume()
    if current.remaining > 0 || other.remaining > 0 {
      try listFields()
      try current.skipRest()
      try other.skipRest()
    }
    return current.reader
  }

  fileprivate var isAtEnd: Bool { current.reader.isAtEnd && other.reader.isAtEnd }

  @usableFromInline mutating func seek(required number: Int) throws {
    guard try seek(number) else { throw Malformed("field \(number) is missing") }
  }

  /// Moves `current` to the value of a field. Returns false if there is no such field.
  @usableFromInline mutating func seek(_ number: Int) throws -> Bool {
    resume()
    if !current.accept(number) {
      guard other.accept(number) else {
        return try (current.remaining > 0 || other.remaining > 0) && search(for: number)
      }
      swap(&current, &other)
    }
    numbers |= 1 &<< number
    return true
  }

  private mutating func search(for number: Int) throws -> Bool {
    try listFields()
    guard numbers & 1 &<< number != 0 else { return false }
    if try other.offset(of: number) != nil { swap(&current, &other) }
    guard let offset = try current.offset(of: number) else { return false }
    resumption = exchange(&current.reader.offset, with: offset)
    return true
  }

  private mutating func listFields() throws {
    guard !exchange(&isListed, with: true) else { return }
    try current.list(in: &numbers)
    try other.list(in: &numbers)
  }

  @inline(__always)
  private mutating func resume() { if let offset = resumption.take() { current.reader.offset = offset } }
}

extension ByteReader {
  /// Reads a field's number, and adds it to a bit set. Throws if the set already has that number.
  package mutating func readFieldNumber(notIn seen: inout Int) throws -> Int {
    let number = try readHead(.unsigned)
    guard (1...Fields.limit).contains(number), seen & 1 &<< number == 0 else {
      throw Malformed("field \(number) is unknown or repeated")
    }
    seen |= 1 &<< number
    return number
  }
}

/// A value whose binary form is a map of numbered fields.
@usableFromInline
package protocol FieldCoded: CBORCoded {
  init(fields: inout FieldReader) throws
}

extension FieldCoded {
  @inlinable
  package init(cbor reader: inout ByteReader) throws {
    var fields = try FieldReader(reader)
    try self.init(fields: &fields)
    reader = try fields.finish()
  }

  /// Decodes a value whose fields are divided between two maps.
  package init(clear: Bytes, personal: Bytes) throws {
    var fields = try FieldReader(clear: clear, personal: personal)
    try self.init(fields: &fields)
    _ = try fields.finish()
    guard fields.isAtEnd else { throw Malformed("bytes follow its end") }
  }
}

/// The error for stored bytes that do not have the expected form.
@usableFromInline
package struct Malformed: Error, CustomStringConvertible {
  @usableFromInline package let description: String

  @usableFromInline package init(_ description: String) { self.description = description }

  @usableFromInline package init(textIsNo type: Any.Type) { description = "a text is no \(type)" }

  /// Not inlined, so that the readers that throw this error stay small.
  @usableFromInline @inline(never)
  static func endsTooEarly() -> any Error { Malformed("it ends too early") }
}

/// Reads borrowed bytes from front to back, and throws rather than run past their end. Code outside the
/// library only passes the reader on, from a `TableKey` or `TableValue` to its parts.
public struct ByteReader {
  @usableFromInline package let bytes: Bytes
  @usableFromInline package var offset: Int

  @usableFromInline package init(_ bytes: Bytes, at offset: Int = 0) {
    self.bytes = bytes
    self.offset = offset
  }

  @inlinable package var remaining: Int { bytes.count &- offset }
  @inlinable package var isAtEnd: Bool { offset == bytes.count }
  @inlinable package var next: UInt8? { offset < bytes.count ? bytes[offset] : nil }

  @inlinable @inline(__always)
  package mutating func byte() throws -> UInt8 {
    guard let next else { throw Malformed.endsTooEarly() }
    offset &+= 1
    return next
  }

  @inlinable @inline(__always)
  package mutating func take(_ count: Int) throws -> Bytes {
    guard count >= 0, count <= remaining else { throw Malformed.endsTooEarly() }
    defer { offset &+= count }
    return Bytes(start: bytes.baseAddress?.advanced(by: offset), count: count)
  }

  @inline(__always)
  package mutating func bigEndian(width: Int = 8) throws -> UInt64 {
    if width > 0, remaining >= 8 {
      defer { offset &+= width }
      return bytes.word(at: offset).bigEndian &>> UInt64(truncatingIfNeeded: 64 &- 8 &* width)
    }
    var value: UInt64 = 0
    for byte in try take(width) { value = value &<< 8 | UInt64(byte) }
    return value
  }

  /// What has been read since `start`.
  package func consumed(since start: Int) -> Bytes { Bytes(rebasing: bytes[start..<offset]) }
}

/// A growable buffer. Unlike an array it appends without a uniqueness check, which matters on the write path. Code
/// outside the library only passes it on, from a `TableKey` or `TableValue` to its parts.
public struct ByteWriter: ~Copyable {
  @usableFromInline var storage: UnsafeMutableRawPointer
  @usableFromInline var capacity: Int
  @usableFromInline package var count = 0
  /// False while the storage lies on the stack.
  @usableFromInline var ownsStorage = true
  /// Whether a time in JSON has three decimals even if they are all zero.
  package var padsTimes = false

  @usableFromInline package init(capacity: Int = 112) {
    self.capacity = capacity
    storage = .allocate(byteCount: capacity, alignment: 8)
  }

  @usableFromInline init(lent storage: UnsafeMutableRawPointer, capacity: Int) {
    self.storage = storage
    self.capacity = capacity
    ownsStorage = false
  }

  deinit { if ownsStorage { storage.deallocate() } }

  /// Lends `body` an empty writer, which uses the stack for its first kilobyte.
  @inlinable @inline(__always)
  package static func withScratch<Result>(_ body: (inout ByteWriter) throws -> Result) rethrows -> Result {
    try withUnsafeTemporaryAllocation(byteCount: 1024, alignment: 8) { stack in
      var writer = ByteWriter(lent: stack.baseAddress.unsafelyUnwrapped, capacity: stack.count)
      return try body(&writer)
    }
  }

  /// What has been written. Valid until the next change to the writer.
  @inlinable package var bytes: Bytes { Bytes(start: storage, count: count) }

  /// The bytes that `write` produces.
  @inlinable package static func collect(_ write: (inout ByteWriter) throws -> Void) rethrows -> [UInt8] {
    try withScratch { writer in
      try write(&writer)
      return writer.copy()
    }
  }

  @usableFromInline package func copy() -> [UInt8] { Array(bytes.assumingMemoryBound(to: UInt8.self)) }

  @inlinable package mutating func truncate(to length: Int = 0) { count = min(count, length) }

  /// Adds `length` bytes for the caller to fill.
  @inlinable @inline(__always)
  package mutating func extend(by length: Int) -> UnsafeMutableRawPointer {
    if count &+ length > capacity { grow(toHold: count + length) }
    defer { count &+= length }
    return storage + count
  }

  @inlinable @inline(__always)
  package mutating func append(_ byte: UInt8) {
    extend(by: 1).storeBytes(of: byte, as: UInt8.self)
  }

  @inlinable @inline(__always)
  package mutating func append(_ bytes: Bytes) { bytes.copy(to: extend(by: bytes.count)) }

  package mutating func append(_ bytes: [UInt8]) { bytes.withUnsafeBytes { append($0) } }

  package mutating func append(utf8 text: String) { text.withBytes { append($0) } }

  @inlinable @inline(__always)
  package mutating func append(literal text: StaticString) {
    extend(by: text.utf8CodeUnitCount).copyMemory(from: text.utf8Start, byteCount: text.utf8CodeUnitCount)
  }

  /// Appends a byte, and then the low `width` bytes of `value`, the most significant first.
  @inlinable @inline(__always)
  package mutating func append(_ byte: UInt8, thenBigEndian value: UInt64, width: Int) {
    let start = extend(by: 9)
    start.storeBytes(of: byte, as: UInt8.self)
    start.storeBytes(
      of: (value &<< UInt64(truncatingIfNeeded: 64 &- 8 &* width)).bigEndian, toByteOffset: 1, as: UInt64.self
    )
    count &-= 8 &- width
  }

  /// Appends the low `width` bytes of `value`, the most significant first.
  package mutating func append(bigEndian value: UInt64, width: Int = 8) {
    extend(by: 8).storeBytes(of: (value &<< UInt64(64 - 8 * width)).bigEndian, as: UInt64.self)
    count -= 8 - width
  }

  package mutating func replace(at offset: Int, with byte: UInt8) {
    precondition(offset < count)
    storage.storeBytes(of: byte, toByteOffset: offset, as: UInt8.self)
  }

  @usableFromInline @inline(never)
  mutating func grow(toHold needed: Int) {
    capacity = max(needed, capacity * 2)
    let larger = UnsafeMutableRawPointer.allocate(byteCount: capacity, alignment: 8)
    larger.copyMemory(from: storage, byteCount: count)
    if ownsStorage { storage.deallocate() }
    (storage, ownsStorage) = (larger, true)
  }
}

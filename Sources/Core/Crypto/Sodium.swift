import TallybookCSodium
import TallybookCoding

/// libsodium picks its fastest code and seeds its generator when it is first initialized.
package enum Sodium {
  private static let isReady = sodium_init() >= 0

  package static func prepare() { precondition(isReady, "libsodium cannot be initialized.") }

  package static func randomBytes(_ count: Int) -> [UInt8] {
    prepare()
    var bytes = [UInt8](repeating: 0, count: count)
    randombytes_buf(&bytes, count)
    return bytes
  }
}

/// Random bytes for nonces and ids, fetched in bulk to save a system call for each.
package struct RandomPool {
  private var bytes: [UInt8] = []
  private var used = 0

  package init() {}

  package mutating func take(_ count: Int, into writer: inout ByteWriter) {
    take(count) { writer.append($0) }
  }

  package mutating func take(_: SIMD16<UInt8>.Type) -> SIMD16<UInt8> {
    take(16) { $0.loadUnaligned(as: SIMD16<UInt8>.self) }
  }

  private mutating func take<Result>(_ count: Int, _ body: (Bytes) -> Result) -> Result {
    if used + count > bytes.count {
      bytes = Sodium.randomBytes(max(count, min(4096, bytes.count * 2 + 64)))
      used = 0
    }
    defer { used += count }
    return bytes.withUnsafeBytes { body(Bytes(rebasing: $0[used..<used + count])) }
  }
}

extension UnsafeRawBufferPointer {
  /// The buffer's address, as libsodium takes it. Nil only for an empty buffer.
  var start: UnsafePointer<UInt8>? { baseAddress?.assumingMemoryBound(to: UInt8.self) }
}

extension SIMD32<UInt8> {
  /// The 32 bytes that `fill` writes.
  init(filling fill: (UnsafeMutablePointer<UInt8>) -> Void) {
    self.init()
    withUnsafeMutablePointer(to: &self) {
      fill(UnsafeMutableRawPointer($0).assumingMemoryBound(to: UInt8.self))
    }
  }

  func withStart<Result>(_ body: (UnsafePointer<UInt8>) -> Result) -> Result {
    withUnsafePointer(to: self) { body(UnsafeRawPointer($0).assumingMemoryBound(to: UInt8.self)) }
  }
}

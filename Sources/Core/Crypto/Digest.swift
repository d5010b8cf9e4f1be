import TallybookCSodium
import TallybookCoding

/// A BLAKE2b-256 hash.
package struct Digest: Hashable, Sendable, CustomStringConvertible {
  let words: SIMD32<UInt8>

  init(words: SIMD32<UInt8>) { self.words = words }

  package init(of bytes: Bytes) {
    words = SIMD32 { crypto_generichash($0, 32, bytes.start, UInt64(bytes.count), nil, 0) }
  }

  package init(of bytes: [UInt8]) { self = bytes.withUnsafeBytes { Digest(of: $0) } }

  /// The hash of a domain-separation `tag`, followed by the two parts.
  package init(tag: UInt8, _ first: Bytes, _ second: Bytes = Bytes(start: nil, count: 0)) {
    self = withUnsafeTemporaryAllocation(byteCount: 1 + first.count + second.count, alignment: 1) { joined in
      joined[0] = tag
      UnsafeMutableRawBufferPointer(rebasing: joined[1...]).copyMemory(from: first)
      UnsafeMutableRawBufferPointer(rebasing: joined[(1 + first.count)...]).copyMemory(from: second)
      return Digest(of: Bytes(joined))
    }
  }

  /// The hash of all the pieces that `next` returns before its first empty piece.
  package init(streaming next: () throws -> [UInt8]) rethrows {
    let state = UnsafeMutableRawPointer.allocate(byteCount: crypto_generichash_statebytes(), alignment: 64)
    defer { state.deallocate() }
    crypto_generichash_init(OpaquePointer(state), nil, 0, 32)
    while case let piece = try next(), !piece.isEmpty {
      crypto_generichash_update(OpaquePointer(state), piece, UInt64(piece.count))
    }
    words = SIMD32 { crypto_generichash_final(OpaquePointer(state), $0, 32) }
  }

  package func withBytes<Result>(_ body: (Bytes) throws -> Result) rethrows -> Result {
    try withUnsafeBytes(of: words, body)
  }

  package var bytes: [UInt8] { withBytes(Array.init) }

  /// The hash in hexadecimal.
  package var description: String { withBytes { String(hex: $0) } }

  package init?(hex: String) {
    guard let bytes = [UInt8](hex: hex), bytes.count == 32 else { return nil }
    words = SIMD32(bytes)
  }
}

extension Digest: CBORCoded {
  package init(cbor reader: inout ByteReader) throws {
    let bytes = try reader.readByteString()
    guard bytes.count == 32 else { throw Malformed("a hash is not 32 bytes long") }
    words = bytes.loadUnaligned(as: SIMD32<UInt8>.self)
  }

  package func write(cbor writer: inout ByteWriter) { withBytes { writer.writeByteString($0) } }
}

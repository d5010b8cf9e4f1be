import Foundation

/// An IPv6 address, or an IPv4 one in its mapped form.
struct IPAddress: Hashable, Sendable, CustomStringConvertible {
  private static let mappedPrefix: UInt128 = 0xffff

  private let bits: UInt128

  private init(bits: UInt128) { self.bits = bits }
  private init(_ four: in_addr) { bits = Self.mappedPrefix << 32 | UInt128(UInt32(bigEndian: four.s_addr)) }

  private init(_ six: in6_addr) {
    bits = UInt128(bigEndian: withUnsafeBytes(of: six) { $0.loadUnaligned(as: UInt128.self) })
  }

  init?(_ text: String) {
    var (four, six) = (in_addr(), in6_addr())
    if inet_pton(AF_INET, text, &four) == 1 {
      self.init(four)
    } else if inet_pton(AF_INET6, text, &six) == 1 {
      self.init(six)
    } else {
      return nil
    }
  }

  /// As a proxy names a client, which may be with a port: `192.0.2.7:4711` or `[2001:db8::7]:4711`.
  init?(hop: Substring) {
    let hasPort = hop.hasPrefix("[") || hop.count { $0 == ":" } == 1
    let host = hop.hasPrefix("[") ? hop.dropFirst().prefix { $0 != "]" } : hop.prefix { $0 != ":" }
    self.init(String(hasPort ? host : hop))
  }

  init(_ address: UnsafePointer<sockaddr>) {
    let raw = UnsafeRawPointer(address)
    if Int32(address.pointee.sa_family) == AF_INET6 {
      self.init(raw.loadUnaligned(as: sockaddr_in6.self).sin6_addr)
    } else {
      self.init(raw.loadUnaligned(as: sockaddr_in.self).sin_addr)
    }
  }

  private var isFour: Bool { bits >> 32 == Self.mappedPrefix }

  /// The address that counts as one client. For IPv6 it is the /64 prefix, since a client controls all of
  /// that range.
  var subscriber: IPAddress { isFour ? self : IPAddress(bits: (bits >> 64) << 64) }

  var description: String {
    var text = [UInt8](repeating: 0, count: Int(INET6_ADDRSTRLEN))
    withUnsafeBytes(of: bits.bigEndian) { bytes in
      _ = inet_ntop(
        isFour ? AF_INET : AF_INET6, bytes.baseAddress?.advanced(by: isFour ? 12 : 0), &text,
        socklen_t(INET6_ADDRSTRLEN))
    }
    return String(decoding: text.prefix { $0 != 0 }, as: UTF8.self)
  }

  /// An address, or a range such as `10.0.0.0/8`.
  struct Network: Sendable {
    private let base: IPAddress
    private let freeBits: Int

    init?(_ text: String) {
      let parts = text.split(separator: "/", maxSplits: 1, omittingEmptySubsequences: false)
      let width = text.contains(":") ? 128 : 32
      guard let base = IPAddress(String(parts[0])), let fixed = parts.count == 1 ? width : Int(parts[1]),
        (0...width).contains(fixed)
      else { return nil }
      (self.base, freeBits) = (base, width - fixed)
    }

    func contains(_ address: IPAddress) -> Bool { address.bits >> freeBits == base.bits >> freeBits }
  }
}

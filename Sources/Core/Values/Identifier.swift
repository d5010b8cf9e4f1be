/// The id of a user, a post or the like: 1 to 64 of `A-Z a-z 0-9 . _ : | -`.
///
/// An id's spelling is checked when a command or query carries the id, so creating an id never fails.
public protocol BookID: RawRepresentable<String>, Hashable, Comparable, Codable, Sendable,
  ExpressibleByStringLiteral, CustomStringConvertible
{
  /// The id with this spelling.
  init(_ rawValue: String)
}

extension BookID {
  /// The id with this spelling.
  public init?(rawValue: String) { self.init(rawValue) }
  /// The id with this spelling.
  public init(stringLiteral value: String) { self.init(value) }
  /// The spelling.
  public var description: String { rawValue }
  /// Orders ids by their spelling.
  public static func < (left: Self, right: Self) -> Bool { left.rawValue < right.rawValue }
}

extension String {
  package static let idRule = "1 to 64 of A-Z a-z 0-9 . _ : | -"

  /// The parts of a name such as `wall:s1`. If no valid id follows a colon, the whole name is the kind.
  package var kindAndID: (kind: String, id: String?) {
    withBytes { text in
      guard let colon = text.firstIndex(of: UInt8(ascii: ":")),
        case let id = Bytes(rebasing: text[(colon + 1)...]), id.isID
      else { return (self, nil) }
      return (
        String(decoding: Bytes(rebasing: text[..<colon]), as: UTF8.self), String(decoding: id, as: UTF8.self)
      )
    }
  }

  /// Whether the text is a valid id.
  package var isID: Bool { withBytes { $0.isID } }
}

extension Bytes {
  /// Whether the bytes are a valid id.
  package var isID: Bool {
    // A bit for each character that is allowed, for the codes below 64 and those from 64 to 127.
    let (low, high): (UInt64, UInt64) = (0x07ff_6000_0000_0000, 0x17ff_fffe_87ff_fffe)
    var allowed: UInt64 = 1
    for byte in self { allowed &= (byte < 64 ? low : high) &>> UInt64(byte & 63) & UInt64(~byte &>> 7) }
    return allowed == 1 && (1...64).contains(count)
  }
}

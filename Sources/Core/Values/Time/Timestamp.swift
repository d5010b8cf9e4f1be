import Foundation

/// A moment, to the millisecond, spelled as in RFC 3339.
public struct Timestamp: Hashable, Comparable, Sendable {
  /// Milliseconds since the start of 1970 in UTC.
  public let milliseconds: Int

  /// The moment so many milliseconds after the start of 1970 in UTC.
  public init(milliseconds: Int) { self.milliseconds = milliseconds }

  /// The millisecond that holds `date`.
  public init(_ date: Date) {
    // A `Date` is a double, and may lie just short of the millisecond that it was made from.
    milliseconds = Int(exactly: (date.timeIntervalSince1970 * 1000 + 0.001).rounded(.down)) ?? .max
  }

  /// The system clock's time.
  public static var now: Timestamp { Timestamp(Date()) }

  /// The same moment for Foundation.
  public var date: Date { Date(timeIntervalSince1970: Double(milliseconds) / 1000) }

  /// Whether the first is the earlier.
  public static func < (left: Timestamp, right: Timestamp) -> Bool { left.milliseconds < right.milliseconds }

  /// This time plus the given amounts, which may be negative. A day is 24 hours.
  public func adding(days: Int = 0, minutes: Int = 0, seconds: Int = 0, milliseconds: Int = 0) -> Timestamp {
    Timestamp(
      milliseconds: self.milliseconds + ((days * 1440 + minutes) * 60 + seconds) * 1000 + milliseconds)
  }

  package func milliseconds(since earlier: Timestamp) -> Int { milliseconds - earlier.milliseconds }

  package static let millisecondsPerDay = 86_400_000

  /// The moments that input may name: those whose date has four digits in every zone.
  package static let supported =
    Timestamp(milliseconds: -62_135_510_400_000)...Timestamp(milliseconds: 253_402_214_399_999)
}

extension Timestamp: LosslessStringConvertible, Codable, CodedAsDescription {
  /// Reads a time such as `2026-03-02T20:05:00+01:00`. Digits past the millisecond are dropped.
  public init?(_ text: String) {
    guard let time = text.withBytes(Timestamp.init(utf8:)) else { return nil }
    self = time
  }

  package init?(utf8 text: Bytes) {
    guard let time = TimeScanner.read(text, { $0.timestamp() }), Self.supported.contains(time) else {
      return nil
    }
    self = time
  }

  /// The time in UTC, with milliseconds only if there are any.
  public var description: String { TimePrinter.print { $0.put(self, padded: false) } }

  /// The time with three decimals, as every time is written over HTTP. Some parsers accept only one fixed
  /// format.
  package var padded: String { TimePrinter.print { $0.put(self, padded: true) } }

  /// Encodes the time as its text.
  public func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    try container.encode(Self.paddingKey.flatMap { encoder.userInfo[$0] } == nil ? description : padded)
  }

  /// An encoder with this key in its `userInfo` gets `padded` times.
  package static let paddingKey = CodingUserInfoKey(rawValue: "tallybook.padsTimes")

  /// Lends `body` either of the two spellings.
  package func withText(padded: Bool, _ body: (Bytes) -> Void) {
    TimePrinter.print({ $0.put(self, padded: padded) }, to: body)
  }
}

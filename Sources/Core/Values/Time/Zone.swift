import Foundation
import Synchronization

/// A time zone: an IANA name such as `Europe/Madrid`, or a fixed offset such as `+05:30`.
public struct Zone: Hashable, Sendable {
  private enum Rule: Hashable {
    case fixed(minutes: Int)
    case named(NamedZone)
  }

  private let rule: Rule

  /// Coordinated Universal Time.
  public static let utc = Zone(offsetMinutes: 0)

  private init(rule: Rule) { self.rule = rule }

  package init(offsetMinutes: Int) { self.init(rule: .fixed(minutes: offsetMinutes)) }

  /// The calendar day here at `time`.
  public func date(at time: Timestamp) -> LocalDate { local(time).date }

  /// The calendar day and the clock here at `time`.
  package func local(_ time: Timestamp) -> (date: LocalDate, hour: Int, minute: Int) {
    let shifted = time.milliseconds &+ offsetSeconds(at: time) * 1000
    let day = shifted.flooredDivision(by: Timestamp.millisecondsPerDay)
    let minutes = (shifted &- day &* Timestamp.millisecondsPerDay) / 60_000
    return (LocalDate(ordinal: day), minutes / 60, minutes % 60)
  }

  package func offsetSeconds(at time: Timestamp) -> Int {
    switch rule {
    case .fixed(let minutes): minutes * 60
    case .named(let zone): zone.rules.secondsFromGMT(for: time.date)
    }
  }
}

extension Zone: LosslessStringConvertible, Codable, CodedAsDescription {
  /// Reads a name or an offset. Abbreviations such as `IST` are refused, since they are ambiguous.
  public init?(_ text: String) {
    if text == "UTC" || text == "GMT" {
      self = .utc
    } else if let minutes = text.withBytes({ TimeScanner.read($0) { $0.offsetMinutes() } }) {
      guard abs(minutes) <= 18 * 60 else { return nil }
      self.init(offsetMinutes: minutes)
    } else {
      guard let zone = NamedZone.named(text) else { return nil }
      self.init(rule: .named(zone))
    }
  }

  /// The name, or the offset.
  public var description: String {
    switch rule {
    case .named(let zone): zone.name
    case .fixed(0): "UTC"
    case .fixed(let minutes):
      "\(minutes < 0 ? "-" : "+")\((abs(minutes) / 60).padded(to: 2)):\((abs(minutes) % 60).padded(to: 2))"
    }
  }
}

/// An IANA zone. Each zone is loaded once, so equality is identity.
private final class NamedZone: Hashable, Sendable {
  private static let loaded = Mutex<[String: NamedZone]>([:])

  let name: String
  let rules: TimeZone

  private init(name: String, rules: TimeZone) { (self.name, self.rules) = (name, rules) }

  static func named(_ name: String) -> NamedZone? {
    loaded.withLock { loaded in
      if let zone = loaded[name] { return zone }
      // Foundation stops reading a name at a NUL, and would accept anything after the NUL.
      guard name.utf8.count <= 64, name.utf8.contains(UInt8(ascii: "/")),
        name.utf8.allSatisfy({ (33...126).contains($0) }),
        let rules = TimeZone(identifier: name)
      else { return nil }
      loaded[name] = NamedZone(name: name, rules: rules)
      return loaded[name]
    }
  }

  static func == (left: NamedZone, right: NamedZone) -> Bool { left === right }

  func hash(into hasher: inout Hasher) { hasher.combine(name) }
}

import TallybookCoding

/// A time on the local clock, to the minute, such as `22:00`.
public struct TimeOfDay: Hashable, Sendable, LosslessStringConvertible, CodedAsDescription {
  /// Since midnight.
  package let minutes: Int

  /// Reads `HH:MM`, from `00:00` to `23:59`.
  public init?(_ text: String) {
    guard let match = text.wholeMatch(of: /([01][0-9]|2[0-3]):([0-5][0-9])/), let hour = Int(match.1),
      let minute = Int(match.2)
    else { return nil }
    minutes = hour * 60 + minute
  }

  /// The time as `HH:MM`.
  public var description: String {
    [minutes / 60, minutes % 60].map { ($0 < 10 ? "0" : "") + String($0) }.joined(separator: ":")
  }
}

/// The kinds of source that rank above all others, unless the user has chosen an order.
package enum DeviceKind: String, CaseIterable {
  case watch, phone

  /// The device kind of the source `watch` or `phone`, or of a source that `source(named:)` returned.
  init?(source: String) {
    let kind = Self.allCases.first { source == $0.rawValue || source.hasPrefix($0.source(named: "")) }
    guard let kind else { return nil }
    self = kind
  }

  /// The source name for one device of an Apple Health export. The source ranks like its device kind.
  ///
  /// The prefix is chosen so that no app would use it, since any source with this prefix gets that rank.
  package func source(named name: String) -> String { "\(rawValue) (Apple Health): \(name)" }
}

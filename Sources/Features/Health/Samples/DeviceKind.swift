/// The sources that rank above others, unless the user has chosen an order.
package enum DeviceKind: String, CaseIterable {
  case watch, phone

  /// The kind of the source `watch` or `phone`, or of one that `source(named:)` gave.
  init?(source: String) {
    let kind = Self.allCases.first { source == $0.rawValue || source.hasPrefix($0.source(named: "")) }
    guard let kind else { return nil }
    self = kind
  }

  /// A source for one device of an Apple Health export, which ranks as its kind does.
  ///
  /// The prefix is one that no app would choose, since a source that has it changes rank.
  package func source(named name: String) -> String { "\(rawValue) (Apple Health): \(name)" }
}

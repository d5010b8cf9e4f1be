/// What a schema says of a value, at run time. It drives validation, JSON, sealing, flags and help.
package indirect enum Shape: Sendable {
  case boolean
  case integer(ClosedRange<Int>?)
  case amount(ClosedRange<Amount>?)
  case number(ClosedRange<Double>?)
  /// Text of so many Unicode scalars, and at most so many bytes of UTF-8.
  case text(length: ClosedRange<Int>?, bytes: Int?)
  /// The id of a kind of thing, such as "user".
  case id(of: String)
  case choice([String])
  /// Text that a Swift type parses, such as a zone or the name of a feed. `normalize` returns the canonical
  /// spelling.
  case formatted(examples: [String], normalize: @Sendable (String) -> String?)
  case time
  case date
  case list(Shape, count: ClosedRange<Int>?)
  case map(keys: Shape, values: Shape)
  case record(Schema)

  package static func formatted<Value: FormattedText>(_: Value.Type) -> Shape {
    .formatted(examples: Value.examples) { Value(text: $0)?.text }
  }

  package static let zone = formatted(Zone.self)

  /// What a value must be, to end the sentence "It must be …".
  package var expectation: String {
    func within<Bound>(_ range: ClosedRange<Bound>?) -> String {
      range.map { " from \($0.lowerBound) to \($0.upperBound)" } ?? ""
    }
    return switch self {
    case .boolean: "true or false"
    case .integer(let range): "a whole number" + within(range)
    case .amount(let range): "a number" + within(range)
    case .number(let range): "a number" + within(range)
    case .text(let length?, let bytes) where length.upperBound != bytes:
      "text of \(length.lowerBound) to \(length.upperBound) characters"
    case .text(let length, _): (length?.lowerBound ?? 0) > 0 ? "text that is not empty" : "text"
    case .id: "an id: \(String.idRule)"
    case .choice(let names): "one of " + names.joined(separator: ", ")
    case .formatted(let examples, _): "like " + examples.joined(separator: ", ")
    case .time: "a time with its offset, like 2026-03-02T20:05:00Z"
    case .date: "a date, like 2026-03-02"
    case .list(_, let count):
      "a list" + (count.map { " of \($0.lowerBound) to \($0.upperBound) items" } ?? "")
    case .map, .record: "an object"
    }
  }
}

/// Text with a grammar of its own.
package protocol FormattedText: TextCoded, Sendable {
  /// Examples for help and refusals. The first example also replaces an erased value.
  static var examples: [String] { get }
}

extension Zone: FormattedText {
  package static let examples = ["Europe/Madrid", "UTC", "+05:30"]
}

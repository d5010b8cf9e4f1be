/// A `Codable` struct that adds help and bounds to its properties: a message, a result, or a part of either.
public protocol DescribedFields {
  /// Help, bounds and secrecy, by the name of the property. A property needs no entry.
  static var fieldRules: [String: FieldRule] { get }
}

extension DescribedFields {
  /// No rules.
  public static var fieldRules: [String: FieldRule] { [:] }
}

/// The help and the bounds of one property. Every edge checks the bounds before any of the message's own code runs,
/// and `tally help` and the OpenAPI description show both.
public struct FieldRule: Sendable {
  private enum Bounds {
    case whole(ClosedRange<Int>)
    case fractional(ClosedRange<Double>)
    case length(ClosedRange<Int>)
  }

  private let help: String
  private var bounds: Bounds?
  private var isSecret = false

  /// A sentence of help, without bounds.
  public init(_ help: String) { self.help = help }

  /// For an integer, an `Amount` or a `Double` within this range.
  public init(_ help: String, range: ClosedRange<Int>) { (self.help, bounds) = (help, .whole(range)) }

  /// For an `Amount` or a `Double` within this range.
  public init(_ help: String, range: ClosedRange<Double>) { (self.help, bounds) = (help, .fractional(range)) }

  /// For a text of so many Unicode scalars, or an array of so many items.
  public init(_ help: String, length: ClosedRange<Int>) { (self.help, bounds) = (help, .length(length)) }

  /// The same rule for a secret, such as a password or a code.
  ///
  /// A command's secret is left out of the digest in the log. An event's secret is sealed, and no listing or
  /// export shows it. A result's secret is not stored, so a repeated command does not return it again, and
  /// the property must be optional.
  public var secret: FieldRule {
    var rule = self
    rule.isSecret = true
    return rule
  }

  /// The fields with the rules of their type, if it has any.
  static func applying(to fields: [Field], of type: Any.Type, isNested: Bool) throws -> [Field] {
    guard let rules = (type as? any DescribedFields.Type)?.fieldRules else { return fields }
    if let stray = Set(rules.keys).subtracting(fields.map(\.name)).min() {
      throw Malformed("its 'fieldRules' name '\(stray)', which is none of its properties")
    }
    guard !isNested || !rules.values.contains(where: \.isSecret) else { throw misplacedSecret }
    return try fields.map { field in
      guard let rule = rules[field.name] else { return field }
      guard let shape = rule.bounding(field.shape) else {
        throw Malformed("the bounds in its 'fieldRules' do not suit the type of '\(field.name)'")
      }
      return Field(
        field.number, field.name, shape, traits: field.traits.union(rule.isSecret ? .secret : []), rule.help)
    }
  }

  static let misplacedSecret = Malformed("a secret must be a property of the message or the result itself")

  /// The shape with this rule's bounds; nil if the bounds do not apply to such a shape.
  private func bounding(_ shape: Shape) -> Shape? {
    switch (bounds, shape) {
    case (nil, _): return shape
    case (.whole(let range), .integer(let own)): return .integer(own.map(range.clamped(to:)) ?? range)
    case (.whole(let range), .amount), (.whole(let range), .number):
      return FieldRule(help, range: Double(range.lowerBound)...Double(range.upperBound)).bounding(shape)
    case (.fractional(let range), .number): return .number(range)
    case (.fractional(let range), .amount):
      guard let least = Amount(rounding: range.lowerBound), let most = Amount(rounding: range.upperBound)
      else { return nil }
      return .amount(least...most)
    case (.length(let range), .text): return .text(length: range, bytes: nil)
    case (.length(let range), .list(let item, _)): return .list(item, count: range)
    default: return nil
    }
  }
}

extension Shape {
  var hasSecretFields: Bool { if case .record(let schema) = self { schema.hasSecretFields } else { false } }
}

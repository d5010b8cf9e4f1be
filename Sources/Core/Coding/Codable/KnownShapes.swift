import Foundation

/// The types whose shapes are predefined instead of probed.
extension ShapeProbe {
  static func knownShape(of type: any Decodable.Type, at path: [any CodingKey]) throws -> Finding<Any>? {
    func known(_ sample: Any, _ shape: Shape, storedAs name: String? = nil) -> Finding<Any> {
      Finding(sample, shape, storedAs: name ?? "\(type)")
    }
    let text = Shape.text(length: nil, bytes: nil)
    switch type {
    case is Bool.Type: return known(true, .boolean)
    case is Int.Type: return known(1, .integer(nil))
    case is String.Type: return known("text", text)
    case is Amount.Type: return known(Amount(1), .amount(nil))
    case is Timestamp.Type: return known(Timestamp(milliseconds: 0), .time)
    case is LocalDate.Type: return known(LocalDate(ordinal: 0), .date)
    case is Date.Type: return known(Date(timeIntervalSince1970: 0), .time, storedAs: "Timestamp")
    case is Data.Type: return known(Data(), text)
    case let type as any FixedWidthInteger.Type: return type.finding
    case let type as any BinaryFloatingPoint.Type: return known(type.init(1.0), .number(nil))
    case let type as any FormattedText.Type: return type.finding
    case let type as any BookID.Type:
      let kind = "\(type)".hasSuffix("ID") ? String("\(type)".dropLast(2)) : "\(type)"
      // All id types are stored alike, except `UserID`, which affects exports and erasure.
      return known(
        type.init(path.last?.stringValue ?? "id"), .id(of: kind.lowercased()),
        storedAs: kind == "User" ? "UserID" : "an id")
    case let type as any (CaseIterable & RawRepresentable).Type: return type.choice
    case let type as any Composite.Type: return try type.finding(at: path)
    case is UUID.Type:
      let example = "00000000-0000-4000-8000-000000000000"
      return known(UUID(), .formatted(examples: [example]) { UUID(uuidString: $0)?.uuidString })
    case is URL.Type:
      return known(
        URL(filePath: "/"), .formatted(examples: ["https://example.org/"]) { URL(string: $0)?.absoluteString }
      )
    default: return nil
    }
  }
}

extension ShapeProbe.Finding where Value == Any {
  /// For a type without parts.
  fileprivate init(_ sample: Any, _ shape: Shape, storedAs type: String, cases: [String: String] = [:]) {
    self.init(
      sample: sample, shape: shape, stored: [StoredProperty(type: type, cases: cases)],
      coder: (Swift.type(of: sample) as? any CBORCoded.Type)?.directCoder)
  }
}

extension FixedWidthInteger {
  fileprivate static var finding: ShapeProbe.Finding<Any> {
    .init(Self(1), .integer(Int(clamping: min)...Int(clamping: max)), storedAs: "\(Self.self)")
  }
}

extension FormattedText {
  fileprivate static var finding: ShapeProbe.Finding<Any>? {
    Self(text: examples[0]).map { .init($0, .formatted(Self.self), storedAs: "\(Self.self)") }
  }
}

extension CaseIterable where Self: RawRepresentable {
  fileprivate static var choice: ShapeProbe.Finding<Any>? {
    guard let first = allCases.first else { return nil }
    let names = allCases.map(\.rawValue) as? [String]
    guard let shape = names.map(Shape.choice) ?? (first.rawValue is Int ? .integer(nil) : nil) else {
      return nil
    }
    let cases = Dictionary(allCases.map { ("\($0.rawValue)", "\($0)") }) { name, _ in name }
    return .init(first, shape, storedAs: "an enum of \(RawValue.self)", cases: cases)
  }
}

/// A container type, whose shape is derived from the shape of its contents.
private protocol Composite {
  static func finding(at path: [any CodingKey]) throws -> ShapeProbe.Finding<Any>
}

extension Array: Composite where Element: Decodable {
  fileprivate static func finding(at path: [any CodingKey]) throws -> ShapeProbe.Finding<Any> {
    let element: ShapeProbe.Finding<Element> = try ShapeProbe.examine(partOf: path)
    return .init(
      sample: [element.sample], shape: .list(element.shape, count: nil),
      stored: [StoredProperty(type: "an array")] + element.stored.map { $0.under("[]") })
  }
}

extension Dictionary: Composite where Key == String, Value: Decodable {
  fileprivate static func finding(at path: [any CodingKey]) throws -> ShapeProbe.Finding<Any> {
    let value: ShapeProbe.Finding<Value> = try ShapeProbe.examine(partOf: path)
    return .init(
      sample: Self(), shape: .map(keys: .text(length: nil, bytes: nil), values: value.shape),
      stored: [StoredProperty(type: "a dictionary")] + value.stored.map { $0.under("[]") })
  }
}

extension Personal: Composite {
  fileprivate static func finding(at path: [any CodingKey]) throws -> ShapeProbe.Finding<Any> {
    let value: ShapeProbe.Finding<Value> = try ShapeProbe.examine(partOf: path)
    var stored = value.stored
    stored[0].isPersonal = true
    return .init(
      sample: Personal(value.sample), shape: value.shape, traits: .personal, stored: stored,
      coder: directCoder(around: value.coder))
  }
}

import Tallybook

/// A small feature in two releases. The first logs whole steps; the second logs tenths, and upcasts the old ones.
enum Tallies {
  static let first = Feature(
    Vocabulary("tallies", commands: [Step<Stepped>.self], queries: [], events: [Stepped.self]),
    projections: [FirstSum.self])

  static func second<Rule: FoldRule>(_: Rule.Type) -> Feature {
    Feature(
      Vocabulary(
        "tallies", commands: [Step<SteppedInTenths>.self], queries: [],
        events: [OldStepped.self, SteppedInTenths.self]),
      projections: [SecondSum<Rule>.self])
  }
}

/// A record of one number.
protocol OneNumber: SchemaValue, FieldCoded {
  var number: Int { get }
  init(number: Int)
}

extension OneNumber {
  static func named(_ name: String) -> Schema {
    Schema(name, "", [Field(1, "number", .integer(nil), traits: .required, "")])
  }

  init(fields: inout FieldReader) throws { self.init(number: try fields.required(1)) }

  func write(cbor writer: inout ByteWriter) {
    var fields = FieldWriter(&writer)
    fields.put(1, number, in: &writer)
    fields.finish(in: &writer)
  }
}

/// Emits 1 and then its number, so that a failure of the second has something to take back.
struct Step<Event: Foldable & OneNumber>: Decidable, OneNumber {
  typealias Result = Void
  static var schema: Schema { named("step") }
  static var access: Access { .anyone }
  let number: Int

  func decide(in context: DecisionContext) throws {
    try context.emit(Event(number: 1))
    try context.emit(Event(number: number))
  }
}

struct Stepped: Foldable, OneNumber {
  static let schema = named("stepped")
  static let version = 1
  let number: Int
}

struct OldStepped: Foldable, OneNumber {
  static let schema = named("stepped")
  static let version = 1
  let number: Int

  var upcast: (any Foldable)? { SteppedInTenths(number: number * 10) }
}

struct SteppedInTenths: Foldable, OneNumber {
  static let schema = named("stepped")
  static let version = 2
  let number: Int
}

struct FirstSum: Projection {
  static let name = "sum"
  static let version = 1
  var sums: Counter<String>

  init(_ tables: inout Tables) { sums = tables.table("sums") }

  static func fold(_ on: Folds<FirstSum>) {
    on(Stepped.self) { view, event, _ in
      try view.sums.add(event.number, to: "all")
      if event.number == 13 { throw Malformed("it is unlucky") }
    }
  }
}

protocol FoldRule: SendableMetatype {
  static func tenths(_ number: Int) throws -> Int
}

enum Sound: FoldRule {
  static func tenths(_ number: Int) -> Int { number }
}

enum OffByOne: FoldRule {
  static func tenths(_ number: Int) -> Int { number + 1 }
}

enum FailingOnSeventy: FoldRule {
  static func tenths(_ number: Int) throws -> Int {
    guard number != 70 else { throw Malformed("it is seventy") }
    return number
  }
}

struct SecondSum<Rule: FoldRule>: Projection {
  static var name: String { "sum" }
  static var version: Int { 2 }
  var sums: Counter<String>

  init(_ tables: inout Tables) { sums = tables.table("tenths") }

  static func fold(_ on: Folds<Self>) {
    on(SteppedInTenths.self) { view, event, _ in try view.sums.add(Rule.tenths(event.number), to: "all") }
  }
}

extension Store {
  func firstSum() throws -> Int {
    try read(as: Envelope(.operator)) { try ($0.view() as FirstSum).sums.sum("all") }
  }

  func secondSum<Rule: FoldRule>(_: Rule.Type) throws -> Int {
    try read(as: Envelope(.operator)) { try ($0.view() as SecondSum<Rule>).sums.sum("all") }
  }
}

import Tallybook

extension HealthMetric {
  /// The factor that converts `unit` to this metric's own unit; nil if `unit` does not apply to the metric.
  func factor(of unit: String) -> Double? { units[unit] ?? units[unit.folded] }

  /// `value` in this metric's own unit.
  func amount(_ value: Double, in unit: String?) throws -> Amount {
    try Amount(measured: converted(value, from: unit), rawValue)
  }

  func converted(_ value: Double, from unit: String?) throws -> Double {
    guard let unit else { throw RowError("Its \(rawValue) has no unit.") }
    guard let factor = factor(of: unit) else { throw RowError("\(unit.quoted) is no unit of \(rawValue).") }
    return value * factor
  }

  /// The metric's own unit, then others that people use.
  var usualUnits: [String] {
    switch self {
    case .steps: ["count"]
    case .distance, .cycling: ["m", "km", "mi"]
    case .energy: ["kcal", "kJ"]
    case .exercise, .stand, .meditation, .sleep: ["min", "h", "s"]
    case .water: ["ml", "l", "fl_oz_us"]
    }
  }

  /// The upper bound that `activity.set` puts on this metric.
  var mostInADay: Int {
    guard case .amount(let range?) = SetActivity.schema[rawValue]?.shape else { return .max }
    return range.upperBound.whole
  }

  var isDuration: Bool { usualUnits[0] == "min" }

  private var units: [String: Double] {
    switch self {
    case .steps: Self.counts
    case .distance, .cycling: Self.meters
    case .energy: Self.kilocalories
    case .exercise, .stand, .meditation, .sleep: Self.minutes
    case .water: Self.milliliters
    }
  }

  private static let counts = table(["count steps step n": 1])
  private static let meters = table([
    "m meter meters metre metres": 1, "km kms kilometer kilometers kilometre kilometres": 1000,
    "mi mile miles": 1609.344, "yd yds yard yards": 0.9144, "ft foot feet": 0.3048, "in": 0.0254, "cm": 0.01,
    "mm": 0.001,
  ])
  // People write "cal" for the kilocalorie of food and fitness.
  private static let kilocalories = table([
    "kcal kcals kilocalories cal cals calories": 1, "kj kilojoule kilojoules": 1 / 4.184,
    "j joules": 1 / 4184,
  ])
  private static let minutes = table([
    "min mins minute minutes m": 1, "h hr hrs hour hours": 60, "s sec secs second seconds": 1 / 60,
    "ms milliseconds": 1 / 60_000, "d": 1440,
  ])
  private static let milliliters = table([
    "ml milliliters millilitres": 1, "cl": 10, "dl": 100, "l liter liters litre litres": 1000,
    "flozus usfloz floz oz": 29.573_529_562_5, "flozimp": 28.413_062_5, "cupus cup cups": 236.588_236_5,
    "cupimp": 284.130_625, "ptus": 473.176_473, "ptimp": 568.261_25,
  ])

  private static func table(_ factors: KeyValuePairs<String, Double>) -> [String: Double] {
    Dictionary(uniqueKeysWithValues: factors.flatMap { names, factor in names.words.map { ($0, factor) } })
  }
}

extension String {
  var words: [String] { split(separator: " ").map(String.init) }
}

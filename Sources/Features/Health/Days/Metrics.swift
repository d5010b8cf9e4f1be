import TallybookFeatureKit

extension HealthMetric: NumberedField {
  static let all = allCases

  var index: Int {
    switch self {
    case .steps: 0
    case .distance: 1
    case .cycling: 2
    case .energy: 3
    case .exercise: 4
    case .stand: 5
    case .meditation: 6
    case .water: 7
    case .sleep: 8
    }
  }

  /// The most of this metric that counts in a day.
  package var bound: Amount {
    switch self {
    case .steps: 200_000
    case .distance: 400_000
    case .cycling: 1_200_000
    case .energy, .water: 30_000
    case .exercise, .stand, .meditation, .sleep: 1_500
    }
  }
}

/// A number for each metric. Only the numbers that are not zero are stored.
struct PerMetric: TableValue, Equatable {
  private var numbers = SIMD16<Int>()

  init() {}

  /// The vector's own comparison takes ten times as long.
  static func == (left: PerMetric, right: PerMetric) -> Bool {
    (0..<16).allSatisfy { left.numbers[$0] == right.numbers[$0] }
  }

  subscript(metric: HealthMetric) -> Int {
    get { numbers[metric.index] }
    set { numbers.set(lane: metric.index, to: newValue) }
  }

  /// The metric's number, read as thousandths.
  subscript(amount metric: HealthMetric) -> Amount {
    get { Amount(thousandths: self[metric]) }
    set { self[metric] = newValue.thousandths }
  }

  init(row reader: inout ByteReader) throws {
    let present = try Int(cbor: &reader)
    for index in HealthMetric.all.indices where present & 1 << index != 0 {
      numbers.set(lane: index, to: try Int(cbor: &reader))
    }
  }

  func write(row writer: inout ByteWriter) {
    let indices = HealthMetric.all.indices
    indices.reduce(0) { numbers[$1] == 0 ? $0 : $0 | 1 << $1 }.write(cbor: &writer)
    for index in indices where numbers[index] != 0 { numbers[index].write(cbor: &writer) }
  }
}

import Tallybook

/// A verb's arguments, checked against the options and operands that the verb accepts.
struct Call {
  /// The operands that follow the verb.
  let operands: [String]
  let message: MessagePlan?
  private let arguments: Arguments
  private let takesZone: Bool

  init(_ words: [String], verb: Verb, message: MessagePlan?) throws {
    let options = Option.global + verb.options
    let fields = message.map { $0.schema.fields + Request.envelopeSchema.fields } ?? []
    let switches = Set(options.filter(\.isSwitch).map(\.name))
    arguments = Arguments(words, switches: switches, booleans: Set(fields.filter(\.isBoolean).map(\.flag)))
    operands = Array(arguments.operands.dropFirst())
    self.message = message
    takesZone = message != nil || options.contains { $0.name == "zone" }

    let usage = verb.usageLine
    guard operands.count >= verb.operands.lowerBound else {
      throw UsageError("Something is missing. \(usage)")
    }
    try arguments.check(
      known: options.map(\.name) + fields.map(\.flag), switches: switches,
      prompted: Set(fields.filter { $0.traits.contains(.secret) }.map(\.flag)),
      of: message?.schema.name ?? verb.name)
    if let extra = operands.dropFirst(verb.operands.upperBound).first {
      throw UsageError("\(extra.quoted) is not expected. \(usage)")
    }
  }

  func has(_ name: String) -> Bool { arguments.has(name) }

  func values(_ name: String) -> [String] { arguments.options.filter { $0.name == name }.compactMap(\.value) }

  func value(_ name: String) throws -> String? {
    guard values(name).count <= 1 else { throw UsageError("Option --\(name) is given twice.") }
    return values(name).first
  }

  func integer(_ name: String, in range: ClosedRange<Int>) throws -> Int? {
    try value(name).map { try Self.integer($0, named: "Option --\(name)", in: range) }
  }

  func historyPoint(_ name: String) throws -> HistoryPoint? {
    try value(name).map { word in
      if let position = Int(word), position >= 0 { return .position(position) }
      let option = TimeOption(
        name: name, now: .now, zone: try zone(), direction: .past, takesZone: takesZone)
      guard let time = try option.time(word) else {
        throw UsageError("Option --\(name) must be a position, or \(TimeOption.expectation).")
      }
      return .time(time)
    }
  }

  static func integer(_ word: String, named name: String, in range: ClosedRange<Int>) throws -> Int {
    guard let number = Int(word), range.contains(number) else {
      let end = range.upperBound == .max ? "on" : "to \(range.upperBound)"
      throw UsageError("\(name) must be a whole number from \(range.lowerBound) \(end).")
    }
    return number
  }
}

import Tallybook

/// Finds the completions of a partly typed command line, without opening a store.
struct Suggestions {
  let catalog: Catalog

  /// The completions of the last word, in order. `words` are those after `tally`.
  func completing(_ words: [String]) -> [String] {
    let partial = words.last ?? ""
    return Set(candidates(after: words.dropLast(), isOption: partial.hasPrefix("-")))
      .filter { $0.hasPrefix(partial) }.sorted()
  }

  private func candidates(after words: [String], isOption: Bool) -> [String] {
    let typed = Tally.guess(words, catalog)
    let verb = catalog.verbs.first { $0.name == typed.operands.first }
    let message = typed.operands.dropFirst().first.flatMap { try? verb?.message?($0, catalog) }
    let options = Option.global + (verb?.options ?? [])
    let fields = message.map { $0.schema.fields + Request.envelopeSchema.fields } ?? []

    if isOption { return (options.map(\.name) + fields.map(\.flag)).map { "--" + $0 } }
    if let last = words.last, last.hasPrefix("--"), case let name = last.dropFirst(2) {
      if name == Option.clear.name { return fields.filter { $0.traits.contains(.nullable) }.map(\.flag) }
      if let field = fields.first(where: { $0.flag == name }) { return Self.values(of: field.shape) }
      if options.contains(where: { $0.name == name && !$0.isSwitch }) { return [] }
    }
    guard let verb else { return typed.operands.isEmpty ? catalog.verbs.map(\.name) : [] }
    guard typed.operands.count == 1 else { return fields.map { "--" + $0.flag } }
    let spelledOut = verb.usage.split(separator: " ").filter { $0.allSatisfy(\.isLowercase) }
    return spelledOut.map(String.init) + verb.choices(catalog)
  }

  private static func values(of shape: Shape) -> [String] {
    switch shape {
    case .boolean: ["true", "false"]
    case .choice(let cases): cases
    case .formatted(let examples, _): examples.filter { $0.allSatisfy(\.isLowercase) }
    case .list(let element, _): values(of: element)
    default: []
    }
  }
}

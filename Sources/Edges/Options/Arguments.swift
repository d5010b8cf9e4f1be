import TallybookValues

/// A command line, split into operands and options. Both `tally` and the server use it.
package struct Arguments {
  package private(set) var operands: [String] = []
  /// The value is nil for a switch, and for a final option that lacks its value.
  package private(set) var options: [(name: String, value: String?)] = []

  /// - Parameters:
  ///   - words: What follows the program's name.
  ///   - switches: The options that take no value.
  ///   - booleans: The options that may be followed by `true` or `false`, and alone mean true.
  package init(_ words: [String], switches: Set<String>, booleans: Set<String> = []) {
    var rest = words[...]
    while let word = rest.popFirst() {
      if word == "--" {
        operands += rest
        return
      } else if word == "-h" {
        options.append(("help", nil))
      } else if !word.utf8.starts(with: "--".utf8) {
        operands.append(word)
      } else if let equals = word.unicodeScalars.firstIndex(of: "=") {
        let scalars = word.unicodeScalars
        options.append((String(scalars[..<equals].dropFirst(2)), String(scalars[equals...].dropFirst())))
      } else if case let name = String(word.unicodeScalars.dropFirst(2)), booleans.contains(name) {
        options.append((name, rest.first == "true" || rest.first == "false" ? rest.popFirst() : "true"))
      } else {
        let name = String(word.unicodeScalars.dropFirst(2))
        // A value that looks like an option usually means that the value was forgotten. `--name=VALUE`
        // accepts anything.
        let isOption = rest.first.map {
          $0.hasPrefix("--") && $0.dropFirst(2).first?.isLetter == true && !$0.contains(" ")
        }
        options.append((name, switches.contains(name) || isOption == true ? nil : rest.popFirst()))
      }
    }
  }

  package func has(_ name: String) -> Bool { options.contains { $0.name == name } }

  /// Refuses an option that is not known, a switch with a value, and any other option without one.
  ///
  /// - Parameters:
  ///   - known: The names of all options.
  ///   - switches: Those that take no value.
  ///   - prompted: Those whose value may be left out, to be asked for.
  ///   - subject: The program, verb or message whose options they are.
  /// - Throws: A `UsageError`.
  package func check(known: [String], switches: Set<String>, prompted: Set<String> = [], of subject: String)
    throws
  {
    for (name, value) in options {
      guard known.contains(name) else {
        throw UsageError(
          "\(subject) has no option \(("--" + name).quoted).\(name.suggestion(among: known) { "--" + $0 })")
      }
      guard switches.contains(name) == (value == nil) || prompted.contains(name) else {
        throw UsageError("Option --\(name) \(value == nil ? "needs a value" : "takes no value").")
      }
    }
  }
}

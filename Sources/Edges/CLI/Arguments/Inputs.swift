import Foundation
import Tallybook

extension Call {
  /// The action that the call selects, for a verb with actions such as `snapshot`.
  func action(among actions: [String], of verb: String) throws -> String {
    guard let action = operands.first, actions.contains(action) else {
      throw UsageError(
        "Usage: tally \(verb) \(actions.joined(separator: "|")).\(operands.first?.suggestion(among: actions) ?? "")"
      )
    }
    return action
  }

  /// Refuses an option that only other actions take, which would otherwise be ignored.
  func allow(_ option: String, onlyWith actions: String...) throws {
    guard has(option), !actions.contains(operands.first ?? "") else { return }
    throw UsageError("Option --\(option) goes only with \(actions.joined(separator: " or ")).")
  }

  /// The text of the file that an option names, without a byte-order mark.
  func text(ofFile option: String) throws -> String? {
    try value(option).map { path in
      guard let data = try? FileHandle(forReadingAtPath: path).map({ try $0.readToEnd() ?? Data() }) else {
        throw UsageError("Cannot read \(path), which --\(option) names.")
      }
      return String(decoding: data.dropFirst(data.starts(with: [0xef, 0xbb, 0xbf]) ? 3 : 0), as: UTF8.self)
    }
  }
}

import Foundation
import Tallybook

extension Option {
  static let clear = Option("clear", "FIELD", "Clear a field by sending null.")
}

extension Call {
  /// Builds a request from the options. It is parsed like a JSON line, so the same validation applies.
  func request(_ kind: String, in workspace: Workspace) throws -> Request {
    guard let schema = message?.schema else { throw UsageError("Name a \(kind).") }
    var members = [JSON.Member(kind, .string(schema.name))]
    for field in schema.fields + Request.envelopeSchema.fields.filter({ schema[$0.name] == nil }) {
      if case .list(let element, _) = field.shape, has(field.flag) {
        members.append(
          JSON.Member(
            field.name, .array(try values(field.flag).flatMap { try elements($0, element, field, workspace) })
          ))
      } else if let word = try value(field.flag) ?? prompt(for: field) {
        members.append(JSON.Member(field.name, try json(word, field.shape, field, workspace)))
      }
    }
    for name in values("clear") {
      let clearable = schema.fields.filter { $0.traits.contains(.nullable) }
      guard let field = clearable.first(where: { $0.flag == name || $0.name == name }) else {
        throw UsageError(
          "\(schema.name) cannot clear \(name.quoted).\(name.suggestion(among: clearable.map(\.flag)))")
      }
      members.append(JSON.Member(field.name, .null))
    }
    return try Request(line: .object(members), from: .operator, catalog: workspace.catalog)
  }

  /// A list of objects may also come whole, as JSON.
  private func elements(_ word: String, _ shape: Shape, _ field: Field, _ workspace: Workspace) throws
    -> [JSON]
  {
    let value = try json(word, shape, field, workspace)
    return value.elements ?? [value]
  }

  private func json(_ word: String, _ shape: Shape, _ field: Field, _ workspace: Workspace) throws -> JSON {
    switch shape {
    case .id(of: "user") where word.hasPrefix("@") || !creates(field):
      return .string(try workspace.user(word).rawValue)
    case .id(let kind) where !creates(field) && kind != "command":
      return .string(try workspace.id(word, of: kind) { try owner(in: workspace) })
    case .formatted where word.contains(":@"):
      let parts = word.split(separator: ":", maxSplits: 1).map(String.init)
      return .string(try parts.count == 2 ? "\(parts[0]):\(workspace.user(parts[1]))" : word)
    case .formatted:
      // A feed or a board, such as `group:ID`. A wall is a show's.
      guard case (let kind, let id?) = word.kindAndID else { return .string(word) }
      return .string("\(kind):\(try workspace.id(id, of: kind == "wall" ? "show" : kind))")
    case .time: return .string(try time(word, of: field)?.description ?? word)
    case .text, .id, .choice, .date: return .string(word)
    // Invalid JSON is passed on as text, so that validation can say what was expected.
    case .boolean, .integer, .amount, .number:
      return (try? JSON(parsing: word)).flatMap { $0.isNull ? nil : $0 } ?? .string(word)
    case .list, .map, .record:
      do { return try JSON(parsing: word) } catch {
        throw UsageError("Option --\(field.flag): \(Refusal(error).message)")
      }
    }
  }

  /// Whether the field gives the id of something new, which the command's result then repeats.
  private func creates(_ field: Field) -> Bool {
    message?.isCommand == true && !field.isRequired && message?.resultType?.schema[field.name] != nil
  }

  /// The user who owns the tasks, workouts and other items that the call names.
  private func owner(in workspace: Workspace) throws -> UserID? {
    try (value("user") ?? value("actor")).map(workspace.user)
  }

  /// Asks for a secret that is required or whose option has no value, so that it stays out of the shell's history.
  private func prompt(for field: Field) throws -> String? {
    guard field.traits.contains(.secret), field.isRequired || has(field.flag) else { return nil }
    guard isatty(STDIN_FILENO) == 1 else { return has(field.flag) ? readLine() : nil }
    return getpass("\(field.name): ").map { String(cString: $0) }
  }
}

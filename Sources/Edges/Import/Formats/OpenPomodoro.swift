import Tallybook

/// Reads a `history` in the Open Pomodoro Format: on each line a time, then attributes in logfmt.
final class OpenPomodoroReader: RowReader {
  private let lines: LineReader

  init(_ file: InputFile) throws {
    lines = try LineReader(file)
    let top = try LineReader(file).sample(50)
    guard top.isEmpty || top.contains(where: { (try? Self.parts(of: $0.text)) != nil }) else {
      throw Refusal.invalid(
        "wrong_format", "This is not an Open Pomodoro history: its lines do not start with a date and time.")
    }
  }

  func next() throws -> [FileRow]? {
    var rows: [FileRow] = []
    while rows.count < 1000, let line = try lines.next() {
      guard !line.text.trimmed.isEmpty, !line.isComment, !line.isFence else { continue }
      rows.append(try FileRow(line: line.number) { try Self.pomodoro(line.text) })
    }
    return rows.isEmpty ? nil : rows
  }

  private static func pomodoro(_ text: String) throws -> FileRow.Content {
    let (start, rest) = try parts(of: text)
    let attributes = try attributes(in: rest)
    let duration = attributes["duration"] ?? "25"
    guard let number = WrittenNumber(duration),
      number.suffix.isEmpty || HealthMetric.exercise.factor(of: number.suffix) == 1,
      let minutes = number.value(number.provenMark ?? .point).flatMap({ Int(exactly: $0) })
    else { throw RowError("Its duration, \(duration.quoted), is not a whole number of minutes.") }
    let written = attributes.filter { !$0.value.isEmpty }
    let note = PomodoroNote(description: written["description"], tags: written["tags"])
    return .pomodoro(PomodoroRow(start: start, minutes: minutes, note: note.text))
  }

  /// The time is everything before the first attribute, since some tools write it with a space.
  private static func parts(of text: String) throws -> (start: WrittenTime, attributes: Substring) {
    let head = text.prefix { $0 != "=" }
    let end =
      head.endIndex == text.endIndex ? text.endIndex : head.lastIndex(where: \.isWhitespace) ?? text.endIndex
    return (try WrittenTime(field: text[..<end].trimmed, "start"), text[end...])
  }

  private static func attributes(in text: Substring) throws -> [String: String] {
    var attributes: [String: String] = [:]
    var rest = text.drop(while: \.isWhitespace)
    while !rest.isEmpty {
      let key = rest.prefix { $0 != "=" && !$0.isWhitespace }
      rest = rest[key.endIndex...]
      guard rest.popFirst() == "=" else {
        throw RowError("\(String(key).quoted) is not a pair like duration=25.")
      }
      let value = try value(from: &rest)
      guard attributes.updateValue(value, forKey: key.lowercased()) == nil else {
        throw RowError("It has \(String(key).quoted) twice.")
      }
      rest = rest.drop(while: \.isWhitespace)
    }
    return attributes
  }

  private static func value(from rest: inout Substring) throws -> String {
    guard rest.first == "\"" else {
      let value = rest.prefix { !$0.isWhitespace }
      rest = rest[value.endIndex...]
      return String(value)
    }
    let whole = rest
    rest.removeFirst()
    while let next = rest.popFirst() {
      if next == "\\" { _ = rest.popFirst() }
      guard next == "\"" else { continue }
      // Logfmt's escapes are those of JSON.
      let quoted = String(whole[..<rest.startIndex])
      return (try? JSON(parsing: quoted))?.string ?? String(quoted.dropFirst().dropLast())
    }
    throw RowError("A quote never closes.")
  }
}

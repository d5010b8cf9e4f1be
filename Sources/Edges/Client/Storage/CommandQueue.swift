import Foundation

/// One user's queued commands, with a file for each. Each change is written to disk before it is made in
/// memory.
struct CommandQueue {
  /// How many committed commands are kept, to be shown as pending over older answers.
  private static let committedLimit = 100

  private let folder: Folder
  private var nextNumber = 1
  /// In the order in which they are sent.
  private(set) var waiting: [QueuedCommand] = []
  private(set) var committed: [QueuedCommand] = []
  private(set) var refused: [QueuedCommand] = []
  /// For each command name, the last position among the committed commands that are no longer kept.
  private(set) var forgotten: [String: Int] = [:]

  init(in folder: Folder) throws {
    self.folder = folder
    for file in try folder.names() {
      guard let number = Int(file.prefix { $0 != "-" }), let data = try folder.read(file) else { continue }
      nextNumber = max(nextNumber, number + 1)
      keep(QueuedCommand(file: file, holding: data))
    }
  }

  /// A command whose id is here already is not added again, unless it was refused.
  mutating func append(_ call: Call, id: String, time: Timestamp, zone: Zone?) throws -> QueuedCommand {
    if let first = waiting.first(where: { $0.id == id }) ?? committed.first(where: { $0.id == id }) {
      guard first.call == call else {
        throw Refusal(
          .idReused, reason: "id_reused", message: "Id '\(id)' was used for other content. Give a new 'id'.")
      }
      return first
    }
    // The random part keeps two books that share the folder from overwriting each other's commands.
    let file = String(format: "%012ld-", nextNumber) + UUID().uuidString
    let command = QueuedCommand(file: file, id: id, call: call, time: time, zone: zone)
    try save(command)
    nextNumber += 1
    waiting.append(command)
    for earlier in refused where earlier.id == id { try? remove(earlier) }
    return command
  }

  /// Records the command's outcome, unless the command has been discarded meanwhile.
  mutating func settle(_ command: QueuedCommand, as outcome: Result<Int, Refusal>) throws {
    guard waiting.first?.file == command.file else { return }
    var command = command
    command.outcome = outcome
    try save(command)
    waiting.removeFirst()
    keep(command)
    forgetCommitted(keeping: Self.committedLimit)
  }

  mutating func remove(_ command: QueuedCommand) throws {
    guard (waiting + refused).contains(where: { $0.file == command.file }) else { return }
    try folder.remove(command.file, durably: true)
    waiting.removeAll { $0.file == command.file }
    refused.removeAll { $0.file == command.file }
  }

  mutating func forgetCommitted(keeping count: Int) {
    for command in committed.dropLast(count) {
      // If this fails, the file is removed after the next `open`.
      try? folder.remove(command.file)
      forgotten[command.name] = max(forgotten[command.name] ?? 0, command.position ?? 0)
    }
    committed = committed.suffix(count)
    if count == 0 { forgotten = [:] }
  }

  private mutating func keep(_ command: QueuedCommand) {
    switch command.outcome {
    case nil: waiting.append(command)
    case .success: committed.append(command)
    case .failure: refused.append(command)
    }
  }

  private func save(_ command: QueuedCommand) throws {
    try folder.write(Data(command.stored.bytes), to: command.file, durably: true)
  }
}

/// The file format of a queued command. Later releases of an app must read what earlier releases queued.
extension QueuedCommand {
  fileprivate var stored: JSON {
    JSON(present: [
      "id": .string(id), "command": .string(name), "fields": call.json, "time": .string(time.description),
      "zone": zone.map { .string($0.description) }, "position": position.map { JSON($0) },
      "error": refusal.map {
        ["code": .string($0.code.rawValue), "reason": .string($0.reason), "message": .string($0.message)]
      },
    ])
  }

  /// A damaged file becomes a refused command, so the app hears of it and the others are sent.
  fileprivate init(file: String, holding data: Data) {
    guard let json = try? data.withUnsafeBytes({ try JSON(parsing: $0) }), let id = json["id"]?.string,
      let name = json["command"]?.string, let fields = json["fields"],
      let time = json["time"]?.string.flatMap({ Timestamp($0) })
    else {
      self.init(file: file, id: file, call: Call("", [:]), time: Timestamp(milliseconds: 0), zone: nil)
      outcome = .failure(.invalid("queue_damaged", "The file of a queued command is damaged."))
      return
    }
    self.init(
      file: file, id: id, call: Call(name, fields), time: time,
      zone: json["zone"]?.string.flatMap { Zone($0) })
    outcome = Refusal(in: json).map { .failure($0) } ?? json["position"]?.integer.map { .success($0) }
  }
}

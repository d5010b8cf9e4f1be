/// A command that was put into the queue with `enqueue`.
public struct QueuedCommand: Identifiable, Equatable, Sendable {
  let file: String
  /// Its idempotency key.
  public let id: String
  let call: Call
  /// When the command happened, by the device's clock.
  public let time: Timestamp
  /// The zone in which the command happened, or nil for the user's home zone.
  public let zone: Zone?
  /// The position at which the command was committed, or its refusal. Nil while it is queued.
  var outcome: Result<Int, Refusal>?

  /// The command's name, such as `workout.log`.
  public var name: String { call.name }

  /// Why the server has refused it, if it has.
  public var refusal: Refusal? { if case .failure(let refusal) = outcome { refusal } else { nil } }

  var position: Int? { try? outcome?.get() }

  /// The command, if it is of this type.
  public func command<Command: BookCommand>(as type: Command.Type) -> Command? {
    let codec = Command.codec
    guard codec.schema.name == name else { return nil }
    return try? codec.schema.validated(call.fields).withUnsafeBytes(codec.read)
  }
}

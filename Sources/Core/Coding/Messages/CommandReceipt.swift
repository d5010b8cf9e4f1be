/// The outcome of an accepted command.
public struct CommandReceipt<Result: Sendable>: Sendable {
  /// The position of the command's last event. If the command changed nothing, the position of the last event
  /// before it.
  public let position: Int
  /// Whether the command's id had been sent before. The position and the result are then those of the first
  /// send.
  public let isDuplicate: Bool
  /// The command's result, such as the id of what it created.
  public let result: Result

  package init(position: Int, isDuplicate: Bool, result: Result) {
    (self.position, self.isDuplicate, self.result) = (position, isDuplicate, result)
  }
}

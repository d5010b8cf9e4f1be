import Tallybook

/// A call that is wrong, whatever the store holds.
struct UsageError: Error, CustomStringConvertible {
  let description: String

  init(_ description: String) { self.description = description }

  /// Runs `body`, and takes a refusal in it for a fault of the call.
  static func blaming<Result>(_ body: () throws -> Result) throws -> Result {
    do { return try body() } catch let refusal as Refusal where refusal.code == .invalid {
      throw UsageError(refusal.message)
    }
  }
}

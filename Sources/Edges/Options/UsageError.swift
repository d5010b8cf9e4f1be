import TallybookValues

/// An error in the command line, independent of the store's contents.
package struct UsageError: Error, CustomStringConvertible {
  package let description: String

  package init(_ description: String) { self.description = description }

  /// Runs `body`, and turns an `invalid` refusal into a usage error.
  package static func blaming<Result>(_ body: () throws -> Result) throws -> Result {
    do { return try body() } catch let refusal as Refusal where refusal.code == .invalid {
      throw UsageError(refusal.message)
    }
  }
}

import Foundation

/// A store that cannot be opened, read or written.
public struct StoreError: Error, Hashable, Sendable, CustomStringConvertible {
  /// What kind of trouble it is.
  @nonexhaustive
  public enum Kind: Sendable {
    /// There is no store at the path.
    case missing
    /// There is something already where a store was to be made.
    case exists
    /// The store holds something other than what was written.
    case damaged
    /// The store was written by a build with other features, a newer format or another LMDB.
    case incompatible
    /// The system refused: a full disk, an I/O error, a missing permission, too little memory.
    case unavailable
  }

  /// What kind of trouble it is.
  public let kind: Kind
  /// What happened, and what to do next.
  public let description: String

  package init(_ kind: Kind, _ description: String) {
    self.kind = kind
    self.description = description
  }

  /// The system has refused to do something, with this `errno`.
  init(cannot action: String, code: Int32) {
    let advice =
      switch code {
      case ENOSPC, EDQUOT, EFBIG: " Make room, and try again."
      // LMDB reports a write that was cut short in this way, too.
      case EIO: " The disk is full or failing: see to it, and try again."
      case ENOMEM: " " + MemoryLimit.advice
      default: ""
      }
    self.init(.unavailable, "Cannot \(action): \(String(cString: strerror(code))).\(advice)")
  }
}

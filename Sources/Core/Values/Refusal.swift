/// Why a command or a query was not carried out. A refused command leaves no trace.
public struct Refusal: Error, Hashable, Sendable {
  /// The kind of a refusal. If several kinds apply, the first in this list is reported. The exception is a
  /// caller whom `access` rejects, who always gets that refusal.
  @nonexhaustive
  public enum Code: String, CaseIterable, Sendable {
    /// The input is past a limit.
    case tooLarge = "too_large"
    /// The input is wrong in itself.
    case invalid
    /// The caller has used this command id for other content.
    case idReused = "id_reused"
    /// Something that the input names does not exist.
    case notFound = "not_found"
    /// The caller may not do this.
    case forbidden
    /// The present state does not allow it.
    case conflict
    /// The caller has to log in first.
    case unauthenticated
    /// The caller has to slow down.
    case rateLimited = "rate_limited"
    /// The store failed. A command may or may not have committed, so send it again with the same id.
    case unavailable

    /// The status with which an HTTP server answers it.
    public var httpStatus: Int {
      switch self {
      case .invalid: 400
      case .unauthenticated: 401
      case .forbidden: 403
      case .notFound: 404
      case .conflict: 409
      case .tooLarge: 413
      case .idReused: 422
      case .rateLimited: 429
      case .unavailable: 503
      }
    }
  }

  /// The kind.
  public let code: Code
  /// A stable detail for programs, such as `already_answered`.
  public let reason: String
  /// What is wrong and what to do, for people.
  public let message: String

  /// A refusal of any kind.
  public init(_ code: Code, reason: String, message: String) {
    self.code = code
    self.reason = reason
    self.message = message
  }

  /// For input that is past a limit.
  public static func tooLarge(_ reason: String, _ message: String) -> Refusal {
    Refusal(.tooLarge, reason: reason, message: message)
  }

  /// For input that is wrong in itself.
  public static func invalid(_ reason: String, _ message: String) -> Refusal {
    Refusal(.invalid, reason: reason, message: message)
  }

  /// For input that names something that does not exist.
  public static func notFound(_ reason: String, _ message: String) -> Refusal {
    Refusal(.notFound, reason: reason, message: message)
  }

  /// For a caller who may not do this.
  public static func forbidden(_ reason: String, _ message: String) -> Refusal {
    Refusal(.forbidden, reason: reason, message: message)
  }

  /// For what the present state does not allow.
  public static func conflict(_ reason: String, _ message: String) -> Refusal {
    Refusal(.conflict, reason: reason, message: message)
  }

  /// The refusal to report if both apply.
  package func preceding(_ other: Refusal?) -> Refusal {
    guard let other, other.code != code else { return self }
    return Code.allCases.first { $0 == code || $0 == other.code } == code ? self : other
  }
}

extension Refusal: CustomStringConvertible {
  /// The message, with the code and the reason.
  public var description: String { "\(message) (\(code.rawValue): \(reason))" }
}

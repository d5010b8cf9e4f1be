import TallybookFeatureKit
internal import _FoundationICU

extension String {
  /// The skeleton of Unicode Technical Standard #39. Texts that can be mistaken for each other have the same
  /// skeleton.
  var skeleton: String {
    get throws { try SpoofChecker.shared.get().skeleton(of: self) }
  }
}

/// ICU's spoof checker, with Unicode's table of confusable characters.
///
/// Sendable because ICU lets threads share a checker that nobody configures.
private struct SpoofChecker: @unchecked Sendable {
  struct Failure: Error { let status: Int32 }

  static let shared = Result { try SpoofChecker() }

  private let checker: OpaquePointer

  private init() throws {
    var status = U_ZERO_ERROR
    guard let checker = swift_uspoof_open(&status) else { throw Failure(status: status.rawValue) }
    self.checker = checker
  }

  func skeleton(of text: String, capacity: Int = 256) throws -> String {
    var status = U_ZERO_ERROR
    var output = [CChar](repeating: 0, count: capacity)
    let length = Int(
      swift_uspoof_getSkeletonUTF8(
        checker, 0, text, Int32(text.utf8.count), &output, Int32(capacity), &status))
    if status == U_BUFFER_OVERFLOW_ERROR { return try skeleton(of: text, capacity: length + 1) }
    // ICU reports warnings as negative codes.
    guard status.rawValue <= U_ZERO_ERROR.rawValue else { throw Failure(status: status.rawValue) }
    return output.withUnsafeBytes { String(decoding: $0.prefix(length), as: UTF8.self) }
  }
}

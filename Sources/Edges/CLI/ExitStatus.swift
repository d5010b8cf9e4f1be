import Tallybook

enum ExitStatus: Int32 {
  case done = 0
  case refused = 1
  case wrongCall = 2
  case storeFailed = 3
  /// What a shell reports for a process that a closed pipe has ended.
  case cutShort = 141

  init(_ error: any Error) {
    switch error {
    case let refusal as Refusal: self = refusal.code == .unavailable ? .storeFailed : .refused
    case let failure as StoreError: self = failure.kind == .exists ? .refused : .storeFailed
    case is UsageError: self = .wrongCall
    default: self = .storeFailed
    }
  }
}

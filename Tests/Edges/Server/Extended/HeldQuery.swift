import Foundation
import Tallybook

/// A query that blocks its thread for as long as a test holds a lock on the file `HELD_BY`.
struct HeldQuery: CodableQuery {
  static let name = "held"
  static let access = Access.users
  static let path = ProcessInfo.processInfo.environment["HELD_BY"]

  /// It first adds a line to the file, with the number of cores that the server has.
  func answer(in context: Context) throws -> [String] {
    let file = FileHandle(fileDescriptor: open(Self.path ?? "", O_WRONLY | O_APPEND), closeOnDealloc: true)
    try file.write(contentsOf: Data("\(ProcessInfo.processInfo.activeProcessorCount)\n".utf8))
    flock(file.fileDescriptor, LOCK_SH)
    // Reading the caller keeps callers from sharing one answer.
    return [try context.user().rawValue]
  }
}

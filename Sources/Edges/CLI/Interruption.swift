import Foundation
import Tallybook

/// Handles Ctrl-C and other termination signals for a verb that must report or clean up before it exits.
enum Interruption {
  /// Writing to a pipe is among the few things that a signal's handler may do.
  private static let signals = Pipe()
  private static let descriptor = signals.fileHandleForWriting.fileDescriptor
  /// Locked forever once a signal arrives, so that the verb cannot exit the process during the clean-up.
  private static let ending = NSLock()

  /// Signals that the parent process ignores, as `nohup` does, stay ignored.
  private static let heeded = [SIGINT, SIGTERM, SIGHUP].filter { number in
    let earlier = signal(number, SIG_IGN)
    signal(number, earlier)
    return earlier == nil
  }

  /// Lets these signals end any verb, even as the first process of a container.
  static func allow() {
    heeded.forEach(Platform.endProcess)
    unblockSignals(heeded)
  }

  /// Runs `work`; call it once per process. If a signal arrives meanwhile, `farewell` runs on another thread, its
  /// message is printed, and the signal then ends the process.
  static func during<Result>(_ work: () throws -> Result, farewell: @escaping @Sendable () -> String) rethrows
    -> Result
  {
    _ = descriptor
    Thread.detachNewThread {
      guard let number = try? signals.fileHandleForReading.read(upToCount: 1)?.first else { return }
      ending.lock()
      let words = farewell()
      ProgressLine.clear()
      Terminal.say("tally: Interrupted. " + words)
      kill(getpid(), Int32(number))
    }
    for number in heeded {
      signal(number) { number in
        Platform.endProcess(on: number)
        var byte = UInt8(number)
        _ = write(Interruption.descriptor, &byte, 1)
      }
    }
    defer { ending.withLock { allow() } }
    return try work()
  }

  /// Runs work that creates a folder. An interruption deletes the unfinished folder, because it holds keys.
  static func whileMaking<Result>(_ path: String, _ work: () throws -> Result) rethrows -> Result {
    try during(work) {
      let folder = Folder(path).absolute
      folder.discardDrafts()
      if folder.isBackup { return "\(path) is a sound backup, but may lack the latest events." }
      return folder.entries.isEmpty ? "Nothing was made at \(path)." : "\(path) is left as it is."
    }
  }
}

import Foundation

/// A program that takes a mail as sendmail does. No shell is involved.
struct Sendmail {
  struct Failure: Error, CustomStringConvertible { let description: String }

  /// EX_NOUSER, which no retry can help. Any other status may be about the sender or the relay, as msmtp's 65 and 68 are.
  private static let unknownRecipient: Int32 = 67
  private static let seconds = 60

  let path: String

  /// Sends the mail, and blocks until the program exits. Throws on a temporary failure.
  ///
  /// - Returns: Nil if the mail was accepted, or else the reason for a permanent failure.
  func send(_ message: String, from sender: String, to recipient: String, token: String) throws -> String? {
    let (process, input, output) = (Process(), Pipe(), ProgramOutput())
    process.executableURL = URL(fileURLWithPath: path)
    process.arguments = ["-i", "-f", sender, "--", recipient]
    (process.standardInput, process.standardOutput, process.standardError) = (input, output.pipe, output.pipe)
    // A mail is far smaller than a pipe's buffer, so this cannot block.
    try input.fileHandleForWriting.write(contentsOf: Data(message.utf8))
    try input.fileHandleForWriting.close()
    try process.run()
    defer { output.discardRest() }
    let deadline = ContinuousClock.now + .seconds(Self.seconds)
    while process.status == nil, ContinuousClock.now < deadline {
      output.collect()
      Thread.sleep(forTimeInterval: 0.002)
    }
    output.collect()
    // Redact the address and the token: erasure does not reach the server's log, and a token opens an
    // account.
    let words = output.line(replacing: [recipient: "RECIPIENT", token: "TOKEN"])
    let said = words.isEmpty ? "" : " It said: \(words)"
    guard let status = process.status else {
      kill(process.processIdentifier, SIGKILL)
      throw Failure(description: "\(path) did not end within \(Self.seconds) seconds.\(said)")
    }
    switch status {
    case 0: return nil
    case Self.unknownRecipient: return "\(path) refused its recipient.\(said)"
    default: throw Failure(description: "\(path) ended with status \(status).\(said)")
    }
  }
}

extension Process {
  /// The exit status, or the number of the signal that ended it; nil while it runs.
  fileprivate var status: Int32? {
    #if os(Linux)
      // Foundation would wait for child processes too, and sendmail may leave a child running to deliver the
      // mail.
      var info = siginfo_t()
      if waitid(P_PID, id_t(processIdentifier), &info, WEXITED | WNOHANG | WNOWAIT) == 0 {
        return info.si_signo == SIGCHLD ? info._sifields._sigchld.si_status : nil
      }
      // Foundation has reaped the process, and is about to update `isRunning`.
      while isRunning { Thread.sleep(forTimeInterval: 0.001) }
    #endif
    return isRunning ? nil : terminationStatus
  }
}

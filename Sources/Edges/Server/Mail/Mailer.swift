import Foundation
import Tallybook
import TallybookOptions

/// Delivers the mail in the outbox.
struct Mailer: Sendable {
  var sender = "tallybook@localhost"
  /// The public URL of the page. If it is set, mails hold a link; otherwise they hold a code.
  var publicURL: String?
  var sendmail: String?
  var smtp: SMTPRelay?
  var smtpLogin = SMTPRelay.Login()
  var folder: Folder?

  /// Refuses options that do not go together.
  func checkOptions() throws {
    guard [smtp != nil, sendmail != nil, folder != nil].count(where: { $0 }) <= 1 else {
      throw UsageError("Give only one of --smtp, --sendmail and --mail-folder.")
    }
    guard smtp != nil || smtpLogin == SMTPRelay.Login() else {
      throw UsageError("Options --smtp-user, --smtp-password and --smtp-ca need --smtp.")
    }
    guard (smtpLogin.user == nil) == (smtpLogin.password == nil) else {
      throw UsageError("Give both --smtp-user and --smtp-password, or neither.")
    }
    guard smtp?.isLocal != false || sender != Mailer().sender else {
      throw UsageError("Option --smtp needs --mail-from, since no other machine takes mail from \(sender).")
    }
  }

  /// Runs until it is cancelled.
  func run(for book: Book, log: ServerLog) async throws {
    guard book.store.catalog.has(.accounts) else { return }
    func noting(_ work: @escaping @Sendable () throws -> Void) async throws {
      do { try await offPool(work) } catch {
        log.note("Mail waits: \(error)")
        throw error
      }
    }
    if let smtp {
      return try await book.deliverMail { mail in
        try await noting {
          let refusal = try smtp.send(
            Self.inSevenBits(message(mail)), from: sender, to: mail.to, token: mail.token, as: smtpLogin)
          if let refusal { log.note("Mail \(mail.mail) is dropped: \(refusal)") }
        }
      }
    }
    if let sendmail {
      return try await book.deliverMail { mail in
        try await noting {
          let refusal = try Sendmail(path: sendmail).send(
            message(mail), from: sender, to: mail.to, token: mail.token)
          if let refusal { log.note("Mail \(mail.mail) is dropped: \(refusal)") }
        }
      }
    }
    try await writeToFolder(for: book, log: log)
  }

  /// libcurl does not ask a server whether it takes eight bits, so a body that needs them goes in base64.
  private static func inSevenBits(_ message: String) -> String {
    let encoding = "Content-Transfer-Encoding: "
    guard let border = message.firstRange(of: encoding + "8bit\n\n") else { return message }
    let (head, body) = (String(message[..<border.lowerBound]), String(message[border.upperBound...]))
    guard !body.utf8.allSatisfy({ $0 < 0x80 }) else { return "\(head)\(encoding)7bit\n\n\(body)" }
    let encoded = Data(body.replacing("\n", with: "\r\n").utf8)
      .base64EncodedString(options: [.lineLength76Characters, .endLineWithLineFeed])
    return "\(head)\(encoding)base64\n\n\(encoded)\n"
  }

  /// The mail as RFC 5322 has it, with the line ends that sendmail takes. The core has checked the address.
  func message(_ mail: OutgoingMail) -> String {
    let date = DateFormatter()
    (date.locale, date.timeZone) = (Locale(identifier: "en_US_POSIX"), .gmt)
    date.dateFormat = "EEE, dd MMM yyyy HH:mm:ss Z"
    let subject =
      mail.subject.allSatisfy(\.isASCII)
      ? mail.subject : "=?UTF-8?B?\(Data(mail.subject.utf8).base64EncodedString())?="
    return """
      From: \(sender)
      To: \(mail.to)
      Subject: \(subject)
      Date: \(date.string(from: Date()))
      Message-ID: <\(mail.mail)\(sender.drop { $0 != "@" })>
      Auto-Submitted: auto-generated
      MIME-Version: 1.0
      Content-Type: text/plain; charset=utf-8
      Content-Transfer-Encoding: 8bit

      \(mail.body(link: publicURL.map(mail.link)))
      """
  }
}

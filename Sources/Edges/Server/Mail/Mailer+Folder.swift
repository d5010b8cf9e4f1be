import Tallybook

extension Mailer {
  /// Writes each mail to a file, until cancelled. This is not delivery, so the mail stays in the outbox.
  func writeToFolder(for book: Book, log: ServerLog) async throws {
    let folders = MailFolders(of: book.store)
    let folder = folder ?? folders.standard
    try await offPool { try folders.register(folder) }
    try await book.subscribe("mail-folder", to: [MailQueued.self]) { recorded in
      guard let queued = recorded.event as? MailQueued, !recorded.isBlank, book.store.clock() < queued.expires
      else { return }
      do { try await offPool { try folders.write(queued, to: folder, as: message) } } catch {
        log.note("Mail waits: \(error)")
        throw error
      }
    }
  }
}

import Foundation

/// The folders that hold a store's mail as files. The store lists these folders, so that any process can
/// purge them.
package struct MailFolders: Sendable {
  private static let list = Store.mailFoldersFile
  /// Each file begins with this header and the user's id, since a restore may leave a mail that the log does
  /// not know.
  private static let userHeader = "X-Tallybook-User: "

  private let store: Store

  package init(of store: Store) { self.store = store }

  /// The store's path with `.mail`.
  package var standard: Folder { Folder(store.folder.path + ".mail") }

  /// Adds a folder to those that erasures purge, including past erasures. Call this before writing mail to
  /// the folder.
  package func register(_ folder: Folder) throws {
    guard !folder.path.contains("\n") else {
      throw Refusal.invalid("bad_value", "The path of a mail folder cannot hold a line break.")
    }
    try lock().holding {
      guard case let known = try listed(), !known.contains(folder) else { return }
      try removeErased(from: [folder])
      try store.folder.write((known + [folder]).map { $0.path + "\n" }.joined(), to: Self.list + ".new")
      try store.folder[Self.list + ".new"].move(to: store.folder[Self.list])
    }
  }

  /// Writes a mail as `ID.eml` in a registered folder. `compose` gives nil if its user has been erased.
  package func write(_ id: String, to folder: Folder, compose: (Context) throws -> (UserID, text: String)?)
    throws
  {
    try lock().holding {
      guard let (user, text) = try store.read(as: Envelope(.operator), compose) else { return }
      let names = Self.fileNames(of: id)
      try folder.create(for: store.folder)
      try folder.write("\(Self.userHeader)\(user)\n" + text, to: names.draft)
      try folder[names.draft].move(to: folder[names.final])
    }
  }

  /// Removes every mail to an erased user, durably.
  func purge(patience: Duration?) throws {
    // A writer that takes the lock after this sees the erasures, and so writes no mail to an erased user.
    let listed = try lock().holding(patience: patience, listed)
    try removeErased(from: Set([standard, besideRealStore] + listed))
    // A missing folder whose parent exists was deleted. If the parent is missing too, the volume may be
    // unmounted, unless the folder was the standard folder of a store that has since moved.
    if let lost = listed.first(where: { !$0.parent.exists && !$0.path.hasSuffix(".mail") }) {
      throw StoreError(
        .unavailable,
        "The mail folder \(lost.path) is out of reach. If it is gone for good, delete its line in "
          + "\(store.folder.path(of: Self.list)).")
    }
  }

  /// For files of version 1.0, the log gives each mail's user, since a mail's id and user are not sealed.
  private func removeErased(from folders: Set<Folder>) throws {
    let folders = folders.filter(\.exists)
    let contents = try folders.map { folder in
      guard let names = try? FileManager.default.contentsOfDirectory(atPath: folder.path) else {
        throw StoreError(
          .unavailable, "Cannot list the mail folder \(folder.path). Check its rights, and try again.")
      }
      return (folder, Set(names))
    }
    let erased = try Set(
      (store.keys.tombstones().map(\.user) + Store.inheritedErasures(in: store.folder).map(\.rawValue)).map {
        Self.userHeader + $0
      })
    var hasUnnamed = false
    for (folder, names) in contents where !erased.isEmpty {
      for name in names {
        let header = String(folder.text(of: name)?.prefix { $0 != "\n" } ?? "")
        hasUnnamed = hasUnnamed || !header.hasPrefix(Self.userHeader)
        if erased.contains(header) { try folder[name].remove() }
      }
    }
    if hasUnnamed {
      try store.history.list(from: 1, through: .max, filter: EventFilter(types: ["mail.queued"])) {
        guard $0.isErased, let names = $0.data["mail"]?.string.map(Self.fileNames) else { return }
        for (folder, present) in contents {
          for name in [names.draft, names.final] where present.contains(name) { try folder[name].remove() }
        }
      }
    }
    // An interrupted purge may have removed files without flushing their folder.
    for folder in folders { try folder.flush() }
  }

  /// The standard folder beside the store's real path, with symbolic links resolved.
  private var besideRealStore: Folder { Folder(store.folder.resolved.path + ".mail") }

  private func listed() throws -> [Folder] {
    guard store.folder.contains(Self.list) else { return [] }
    let file = try File(store.folder.path(of: Self.list), .read)
    return try file.read(upTo: file.size, at: 0).split(separator: UInt8(ascii: "\n")).map {
      Folder(String(decoding: $0, as: UTF8.self))
    }
  }

  private func lock() throws -> File { try File(store.locks.folder.path(of: "mail"), .create) }

  private static func fileNames(of mail: String) -> (draft: String, final: String) {
    (".\(mail)", "\(mail).eml")
  }
}

extension PurgeStep {
  /// Purges the files of mail to erased users.
  package static let mail = PurgeStep("mail") { try MailFolders(of: $0).purge(patience: $1.patience) }
}

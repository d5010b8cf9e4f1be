import Foundation

/// A store's `backups` file, which lists every outside place that holds the store's keys, one JSON object a
/// line.
struct BackupList: Equatable {
  static let file = "backups"

  struct Backup: Equatable {
    let folder: Folder
    /// How many erasures the store had when it last reached the backup.
    var erasures = 0
    /// Why later erasures could not be applied to the backup.
    var problem: String?
    /// Whether the problem is a failed write to a reachable backup. The purge then stays pending.
    var needsRetry = false
    /// In a restored store, the path at which the restore found the original store.
    var parentStore: Folder?

    var isOutOfReach: Bool { problem != nil && !needsRetry }
  }

  /// The hidden folder in which a backup or a restore is made.
  struct Draft: Equatable {
    /// A draft is renamed to a name with this prefix before it is removed.
    static let discardedPrefix = ".discarded" + Folder.draftMark

    let folder: Folder
    /// The parent folder's inode, which distinguishes a deleted draft from a draft on an unmounted disk.
    let parent: String?
    /// The backup that the draft will become; nil for a restore's draft.
    let target: Folder?
  }

  var backups: [Backup] = []
  var drafts: [Draft] = []

  /// Adds a backup to the list, replacing any entry with the same path.
  mutating func add(_ backup: Backup) {
    backups = backups.filter { $0.folder != backup.folder } + [backup]
  }

  func write(to store: Folder) throws {
    let lines =
      backups.map {
        JSON(present: [
          "backup": .string($0.folder.path), "erasures": JSON($0.erasures),
          "problem": $0.problem.map(JSON.string), "retry": $0.needsRetry ? true : .none,
          "parentStore": $0.parentStore.map { .string($0.path) },
        ])
      }
      + drafts.map {
        JSON(present: [
          "draft": .string($0.folder.path), "parent": $0.parent.map(JSON.string),
          "target": $0.target.map { .string($0.path) },
        ])
      }
    try store.replace(Self.file, with: lines.map { "\($0)\n" }.joined())
  }
}

extension BackupList {
  init(in store: Folder) throws {
    guard store.contains(Self.file) else { return }
    let file = try File(store.path(of: Self.file), .read)
    for line in try file.read(upTo: file.size, at: 0).split(separator: 10) {
      let entry = try? JSON(parsing: String(decoding: line, as: UTF8.self))
      if let path = entry?["backup"]?.string, let erasures = entry?["erasures"]?.integer {
        backups.append(
          Backup(
            folder: Folder(path), erasures: erasures, problem: entry?["problem"]?.string,
            needsRetry: entry?["retry"] == true, parentStore: entry?["parentStore"]?.string.map(Folder.init)))
      } else if let path = entry?["draft"]?.string {
        drafts.append(
          Draft(
            folder: Folder(path), parent: entry?["parent"]?.string,
            target: entry?["target"]?.string.map(Folder.init)))
      } else {
        throw StoreError(
          .damaged,
          "\(file.path) cannot be read. Delete it, and name each backup again with 'tally backup --remember'."
        )
      }
    }
  }
}

extension Folder {
  /// Nil if the folder cannot be examined.
  var fileID: (device: String, inode: String)? {
    var status = stat()
    return stat(path, &status) == 0 ? ("\(status.st_dev)", "\(status.st_ino)") : nil
  }

  /// Whether both paths lead to one folder, as through a link or a second mount.
  func isSame(as other: Folder) -> Bool {
    guard let mine = fileID, let others = other.fileID else { return false }
    return mine == others
  }

  /// The folder's path with symbolic links resolved. The folder need not exist.
  var canonical: Folder { exists ? resolved : parent.resolved[name] }
}

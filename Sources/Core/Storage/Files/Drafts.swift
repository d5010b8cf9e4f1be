import Foundation

/// What `createAtomically` leaves if its process ends: `.NAME.draft-PROCESS-UUID`, which may hold keys.
extension Folder {
  static let draftMark = ".draft-"

  /// Removes this process's drafts of the folder, from any thread. The folder then appears whole or not at all.
  package func discardDrafts() {
    for place in [self, parent] {
      for (draft, process) in place.drafts where process == getpid() { draft.discard() }
    }
  }

  /// Removes the drafts inside whose process has died, whatever they were to become.
  package func removeAbandonedDrafts() {
    for (draft, process) in drafts where kill(process, 0) != 0 && errno == ESRCH {
      if (try? File(draft.path, .read))?.isLockedElsewhere == false { draft.discard() }
    }
  }

  private var drafts: [(draft: Folder, process: Int32)] {
    entries.compactMap { name in
      guard name.hasPrefix("."), let mark = name.range(of: Self.draftMark, options: .backwards) else {
        return nil
      }
      let parts = name[mark.upperBound...].split(separator: "-", maxSplits: 1)
      guard parts.count == 2, UUID(uuidString: String(parts[1])) != nil else { return nil }
      return Int32(parts[0]).map { (self[name], $0) }
    }
  }

  /// It gets another name first, so that whoever still fills it cannot move half of it into place.
  private func discard() {
    let doomed = parent.temporary(prefix: ".discarded" + Self.draftMark)
    if rename(path, doomed.path) == 0 { try? doomed.remove() }
  }
}

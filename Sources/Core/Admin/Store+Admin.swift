/// The operator's jobs on a store.
extension Store {
  package var audit: Auditor {
    Auditor(
      folder: folder, events: events, views: views, snapshots: snapshots, scratch: scratch, cursors: cursors,
      locks: locks, follower: follower)
  }

  package var maintenance: Maintenance {
    Maintenance(
      events: events, views: views, snapshots: snapshots, scratch: scratch, locks: locks, auditor: audit,
      warn: warn)
  }

  var pictureAudit: PictureAudit { PictureAudit(store: self) }

  var notes: MaintenanceNotes { MaintenanceNotes(store: folder, clock: clock) }

  package var backups: Backups { Backups(folder: folder, keys: keys, storeID: log.storeID, locks: locks) }

  package var history: EventHistory { EventHistory(events: events, views: views.directory) }
}

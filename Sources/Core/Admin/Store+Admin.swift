/// The operator's jobs on a store.
extension Store {
  package var audit: Auditor {
    Auditor(
      events: events, views: views, snapshots: snapshots, scratch: scratch, cursors: cursors, locks: locks,
      follower: follower)
  }

  package var maintenance: Maintenance {
    Maintenance(
      events: events, views: views, snapshots: snapshots, scratch: scratch, locks: locks, auditor: audit,
      warn: warn)
  }

  package var history: EventHistory { EventHistory(events: events) }
}

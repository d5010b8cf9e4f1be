import TallybookLog

extension Store {
  /// The store's state. It changes nothing, so it also works when the views cannot be brought up to date.
  package func status() throws -> JSON {
    // Read the cursors first, since on a node that also catches the log up with them.
    let subscriptions = try cursors.status()
    let generation = try views.directory.linked()
    let purge =
      !folder.isBackup && generation?.stale.isEmpty == true ? (try? PurgeRecord(of: self))?.status : nil
    let folded = try generation.map { try max($0.mark.position, views.position(in: $0) ?? 0) }
    let head = try events.head
    let rebuild = RebuildNotice.current(in: locks.folder)

    let projections = catalog.projections.enumerated().map { index, projection in
      let failure = views.directory.foldFailure.flatMap { $0.projection == projection.name ? $0 : nil }
      return JSON(present: [
        "name": .string(projection.name), "version": JSON(projection.version),
        "position": JSON(generation?.stale.contains(index) == false ? folded ?? 0 : 0),
        "rebuiltTo": rebuild[projection.name].map(JSON.init(_:)),
        "failure": failure.map { ["position": JSON($0.position), "type": .string($0.type)] as JSON },
      ])
    }
    return JSON(present: [
      "store": .string(log.storeID), "format": JSON(Log.format), "position": JSON(head.position),
      "root": .string(head.mark.root.description), "node": node?.status, "projections": .array(projections),
      "snapshots": .array(
        snapshots.all.reversed().map { ["position": JSON($0.position), "bytes": JSON($0.size)] }),
      "subscriptions": subscriptions, "purge": purge, "backups": backups.status(),
      "bytes": .object(["log", "keys", "views", "snapshots"].map { JSON.Member($0, JSON(folder[$0].size)) }),
    ])
  }
}

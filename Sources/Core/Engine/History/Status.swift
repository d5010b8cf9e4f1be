import TallybookLog

extension Store {
  /// How the store stands. It changes nothing, so it also answers where the views cannot be brought up.
  package func status() throws -> JSON {
    // On a node this comes first, since it brings the log up to the cursors.
    let subscriptions = try subscriptionStatus()
    let generation = try linkedGeneration()
    let folded = try generation?.read { try $0.mark.position }
    let head = try log.read { try $0.head }
    let failure = viewsFolder.text(of: Self.failureNote)?.split(separator: "\n").map(String.init) ?? []
    let rebuild = RebuildNotice.current(in: locksFolder)

    let projections = catalog.projections.enumerated().map { index, projection in
      let hasFailed = failure.count == 3 && failure[0] == projection.name
      return JSON(present: [
        "name": .string(projection.name), "version": JSON(projection.version),
        "position": JSON(generation?.stale.contains(index) == false ? folded ?? 0 : 0),
        "rebuiltTo": rebuild[projection.name].map(JSON.init(_:)),
        "failure": hasFailed
          ? ["position": JSON(Int(failure[1]) ?? 0), "type": .string(failure[2])] as JSON : .none,
      ])
    }
    return JSON(present: [
      "store": .string(log.storeID), "format": JSON(Log.format), "position": JSON(head.position),
      "root": .string(head.mark.root.description), "node": node?.status, "projections": .array(projections),
      "snapshots": .array(
        snapshots.reversed().map { ["position": JSON($0.position), "bytes": JSON($0.size)] }),
      "subscriptions": subscriptions,
      "bytes": .object(["log", "keys", "views", "snapshots"].map { JSON.Member($0, JSON(folder[$0].size)) }),
    ])
  }
}

import Dispatch
import TallybookLog

/// Commits groups of commands, in the one order that keeps the store's promises: new keys, the log, the end
/// of erased keys, and last the views. While more is known to be coming, the views wait in a `Backlog`.
///
/// Sendable because it is used only under the store's writer lock.
final class Writer: @unchecked Sendable {
  /// A backlog is written once it has this many records, or if the one before is still being written, up to four
  /// times as many. That bounds what somebody else may have to fold.
  private static let backlogLimit = 1 << 15

  private var keys: KeyRing?
  /// The end of the log after this writer's last commit or intake. Any other end means that somebody else wrote.
  private var lastMark: LogMark?
  private var backlog: Backlog?
  /// How many events the backlog may gather. It drops to none once that has kept somebody waiting.
  private var allowance = Writer.backlogLimit
  private let logQueue = DispatchQueue(label: "tallybook.log")
  private let viewsQueue = DispatchQueue(label: "tallybook.views")

  /// Runs some requests from the front, with `groupSize` commands to a commit at most, and replies to each of those.
  ///
  /// With a `source`, it may go on with that one's groups. The replies then go to the source, and a failure is thrown.
  func commit(
    _ requests: ArraySlice<Request>, groupSize: Int, expectingMore: Bool, source: GroupSource? = nil,
    to generation: Generation,
    in store: Store
  ) throws -> [Reply] {
    let groups = requests.groups(of: groupSize)
    let hasMore = expectingMore || groups.count > 1
    var head = try store.log.settledHead()
    generation.environment.clearDeadReaders()
    var earlier = try takeBacklog(for: generation, head: head)
    if earlier == nil { head = try store.catchUp(generation) }
    // The flag is looked at each time: another writer may have cleared it, and yet left this backlog good.
    let defers = hasMore && allowance > 0 && (store.lock.viewsLag || store.lock.setViewsLag(true))
    if !defers, earlier?.land() == false { (earlier, head) = (nil, try store.catchUp(generation)) }

    let keys = try keyRing(at: head, generation, store)
    let backlog = earlier ?? Backlog(generation, at: head.mark)
    let relay = Relay(log: store.log, node: store.node, keys: keys, queue: logQueue)
    func decide(_ requests: ArraySlice<Request>, into batch: LogBatch, _ views: ViewState) throws -> [Reply] {
      try CommitGroup(views: views, store: store, batch: batch, keys: keys).run(requests)
    }

    if defers {
      // The last group of all is left for the next call, which brings the views up to date with it.
      var (later, replies) = (groups.dropFirst().dropLast(expectingMore ? 0 : 1), [Reply]())
      do {
        let source = source ?? GroupSource(next: { later.popFirst() }, landed: { replies += $0 })
        backlog.end = try relay.run(groups[0], then: source, after: head) { group, batch in
          try generation.draft(over: backlog.rows) { try decide(group, into: batch, $0) }
        }.mark
      } catch  where source == nil {
        // What came next may have landed, so it must not be run again.
        return replies + repeatElement(.failure(Refusal(error)), count: requests.count - replies.count)
      }
      lastMark = backlog.end
      keep(backlog)
      return replies
    }

    let batch = LogBatch(after: head)
    var replies: [Reply] = []
    if hasMore { allowance = max(allowance, 64) }
    try generation.markUnflushed()
    do {
      try generation.write(over: backlog.rows) { views in
        replies = try decide(groups[0], into: batch, views)
        let (appended, applied) = try relay.append(batch) { try views.transaction.applyChanges() }
        let mark = try appended.get().mark
        try keys.destroyRetired()
        lastMark = mark
        try applied.get()
        if mark != backlog.base { try views.setMark(mark) }
      }
      if earlier != nil { store.lock.setViewsLag(false) }
    } catch  where lastMark != nil {
      // The log has it, so it is acknowledged. Whoever comes next folds it.
      store.lock.setViewsLag(true)
    }
    return replies
  }

  /// Writes the backlog, if there is one, for somebody in this process who needs the views.
  func settle(_ generation: Generation, in store: Store) throws {
    guard backlog != nil,
      let backlog = try takeBacklog(for: generation, head: store.log.read({ try $0.head })), backlog.land()
    else { return }
    allowance = 0
    try generation.markUnflushed()
    try withExtendedLifetime(backlog) {
      try generation.advance(from: backlog.base, to: backlog.end, by: backlog.rows.takeParcel())
    }
    store.lock.setViewsLag(false)
  }

  /// Whether it has put off writing the views, and will see to them itself.
  var hasBacklog: Bool { backlog != nil }

  /// Folds other nodes' commits, which have just been appended after `base`, onto the backlog if there is one.
  /// Writers that take turns so keep their rows and keys at hand. If it throws, the next to need the views folds all.
  func takeIn(
    after base: LogHead, through end: LogMark, changingKeys slots: some Sequence<Int>, in store: Store
  ) throws {
    guard hasBacklog, let generation = try store.linkedGeneration(),
      let backlog = try takeBacklog(for: generation, head: base), store.lock.viewsLag
    else { return }
    try store.checkCanWrite(generation)
    let keys = try keyRing(at: base, generation, store)
    slots.forEach(keys.forget)
    try Replay(store: store, generation: generation).extend(backlog, through: end, openingWith: keys)
    lastMark = end
    keep(backlog)
  }

  /// Keeps the backlog for the next group, and sends what it has gathered on its way if that is enough.
  private func keep(_ backlog: Backlog) {
    if backlog.records >= allowance * (backlog.isSending ? 4 : 1) || backlog.isFull {
      allowance = min(Self.backlogLimit, 2 * allowance)
      guard backlog.land(), (try? backlog.send(on: viewsQueue)) != nil else { return }
    }
    self.backlog = backlog
  }

  /// The writer is left without one, so that a failure from here on leaves nothing half done.
  private func takeBacklog(for generation: Generation, head: LogHead) throws -> Backlog? {
    guard let taken = backlog else { return nil }
    backlog = nil
    if try taken.holds(for: generation, head: head) { return taken }
    allowance = 0
    return nil
  }

  /// The keys, read anew if another writer may have destroyed one or the last commit failed.
  private func keyRing(at head: LogHead, _ generation: Generation, _ store: Store) throws -> KeyRing {
    defer { lastMark = nil }
    if let keys, head.mark == lastMark, generation.foreignProjection == nil { return keys }
    try store.checkCanWrite(generation)
    let fresh = KeyRing(store.keys)
    keys = fresh
    return fresh
  }
}

import TallybookLog

extension LiveViews {
  /// Runs `body` on views that hold every acknowledged command, and passes their position. If the views turn
  /// out to be damaged, they are rebuilt and `body` runs again.
  package func read<Result>(_ body: (ViewState, _ position: Int) throws -> Result) throws -> Result {
    var mayRetry = true
    while true {
      let tidied = tidyings.load(ordering: .sequentiallyConsistent)
      var (views, published) = try begin { try $0.readers.take() ?? $0.begin() }
      let result = Swift.Result { try body(views, published.mark.position) }
      let generation = published.changes.generation
      guard let damage = views.transaction.damage else {
        // Reuse the read only if no context has escaped, since an escaped context must not see the next
        // reader's state.
        if isKnownUniquelyReferenced(&views) {
          generation.readers.put(views)
          // The cleanup timer fired during this read and may not fire again, so the pool is emptied here.
          if tidied != tidyings.load(ordering: .sequentiallyConsistent) { generation.readers.empty() }
        } else {
          views.transaction.end()
        }
        return try result.get()
      }
      views.transaction.end()
      directory.discard(generation)
      guard exchange(&mayRetry, with: false) else { throw damage }
    }
  }

  /// A private draft of the current views, whose writes stay in `changes`, and the log mark that it has reached.
  package func draft(changing changes: MemTable, progress: ProgressReport? = nil) throws -> (
    ViewState, LogMark
  ) {
    let (views, published) = try begin(progress: progress) { try $0.begin(changing: changes) }
    return (views, published.mark)
  }

  /// Brings the views up to the log, in memory.
  package func catchUp(progress: ProgressReport? = nil) throws { _ = try current(progress: progress) }

  /// The position up to which this process has folded the log, if its views are of this generation.
  package func position(in generation: Generation) -> Int? {
    condition.withLock {
      state.published.flatMap { $0.changes.generation === generation ? $0.mark.position : nil }
    }
  }

  private func begin(progress: ProgressReport? = nil, _ open: (Generation) throws -> ViewState) throws -> (
    ViewState, Published
  ) {
    var published = try current(progress: progress)
    while true {
      let generation = published.changes.generation
      let views = try open(generation)
      if let layers = published.changes.layers(over: views.transaction.commit) {
        views.transaction.layers = layers
        return (views, published)
      }
      // The read predates the changes, or they have since been flushed, or another process has written the views.
      let commit = try generation.environment.read { $0.commit }
      published = try current(progress: progress)
      if published.changes.generation === generation, published.changes.layers(over: commit) == nil {
        published = try renewed(generation, progress: progress) ?? published
      }
    }
  }

  /// Refolds the changes after another process has written the views. If this process is committing, the reader folds
  /// into a separate buffer instead of waiting. Nil if the views were written again meanwhile.
  private func renewed(_ generation: Generation, progress: ProgressReport?) throws -> Published? {
    guard condition.withLock({ state.isWriting }) else {
      func committers() -> Published? { state.isWriting ? state.published : nil }
      return try exclusively(unless: committers) { try update(progress: progress) }
    }
    let aside = try ViewBuffer(generation, events: events, lock: locks.views())
    do { try aside.fold(through: events.head.mark, progress: progress) } catch is ViewBuffer.Superseded {
      return nil
    }
    return Published(changes: try aside.seal(), mark: aside.mark)
  }

  /// Changes that hold every acknowledged command.
  private func current(progress: ProgressReport?) throws -> Published {
    let now = ContinuousClock.now
    let (known, logCommit): (Published?, Int?) = condition.withLock {
      setTimer()
      let isLinked = now < state.linkChecked + Self.linkCheckInterval
      // Do not keep a reference to failed views, since that would prevent reopening them below.
      let isSound = state.published?.changes.generation.isSound == true
      return (isLinked && isSound ? state.published : nil, state.isWriting ? nil : state.logCommit)
    }
    if let known, try logCommit == nil || logCommit == events.log.lastCommit {
      return known
    }

    let generation = try currentGeneration(progress: progress)
    let (needed, commit) = try events.log.read { (try $0.head.mark, $0.commit) }
    func covering() -> Published? {
      guard let published = state.published, published.changes.generation === generation,
        state.isWriting || published.mark == needed || state.isBusy && published.mark.length > needed.length
      else { return nil }
      if !state.isWriting { state.logCommit = commit }
      state.linkChecked = now
      return published
    }
    return try exclusively(unless: covering) { try update(progress: progress) }
  }
}

import Foundation

/// The threads that serve requests, one for each core. Each does whatever is next: a round of network I/O, or a job of
/// a request's task. So a busy server seldom switches threads, and no core waits for work that another thread holds.
///
/// A job may block, or take long. If all the threads are held up, a watchdog adds a spare thread for as long as there
/// is work for it.
///
/// Sendable because `condition` guards its state and that of its lanes.
final class EventLoop: @unchecked Sendable {
  /// An executor that occupies a limited number of the loop's threads, so that its jobs cannot hold up other lanes.
  final class Lane: TaskExecutor, @unchecked Sendable {
    private let loop: EventLoop
    /// How many more of its jobs may run at once.
    fileprivate var room: Int
    fileprivate var waiting: ArraySlice<(ticket: Int, job: UnownedJob)> = []

    init(limit: Int, in loop: EventLoop) {
      (self.loop, room) = (loop, limit)
      loop.condition.withLock { loop.lanes.append(self) }
    }

    func enqueue(_ job: consuming ExecutorJob) { loop.enqueue(UnownedJob(job), in: self) }

    /// The place in line of the job that may run next.
    fileprivate var nextTicket: Int? { room > 0 ? waiting.first?.ticket : nil }
  }

  private enum Step {
    case poll(mayWait: Bool)
    case run(UnownedJob, in: Lane)
  }

  /// While jobs are waiting, the network gets a round at this interval.
  private static let pollInterval = Duration.milliseconds(5)
  /// The loop counts as held up once no step has begun for this many seconds.
  private static let stallTime = 0.005

  let poller = Poller()
  private let condition = NSCondition()
  private let watchdogAlarm = DispatchSemaphore(value: 0)
  private var daemon: OpaquePointer?
  private var lanes: [Lane] = []
  private var tickets = 0
  private var steps = 0
  /// When the network is next due; nil while a thread is polling.
  private var nextPoll: ContinuousClock.Instant? = .now
  private var sleepers = 0
  /// Threads are woken one at a time, since a running thread often takes the work first.
  private var isWaking = false
  private var isWatched = false

  /// Serves a daemon's connections until the process ends.
  func start(serving daemon: OpaquePointer) {
    self.daemon = daemon
    for _ in 0..<max(2, ProcessInfo.processInfo.activeProcessorCount) {
      Thread.start("loop") { self.work(isSpare: false) }
    }
    Thread.start("watchdog", watch)
  }

  private func enqueue(_ job: UnownedJob, in lane: Lane) {
    let (wakesSleeper, wakesPoller) = condition.withLock {
      tickets += 1
      lane.waiting.append((tickets, job))
      return (claimSleeper(), sleepers == 0)
    }
    if wakesSleeper { condition.signal() }
    if wakesPoller { poller.wake() }
  }

  // MARK: - The loop's threads

  private func work(isSpare: Bool) {
    var last: Step?
    while let step = next(after: last, mayWait: !isSpare) {
      switch step {
      case .poll(let mayWait): poller.poll(daemon, mayWait: mayWait)
      case .run(let job, let lane): job.runSynchronously(on: lane.asUnownedTaskExecutor())
      }
      last = step
    }
  }

  /// Ends a thread's step and begins its next. If work is left over, it wakes another thread.
  private func next(after last: Step?, mayWait: Bool) -> Step? {
    condition.lock()
    switch last {
    case .poll: nextPoll = .now + Self.pollInterval
    case .run(_, let lane): lane.room += 1
    case nil: break
    }
    while mayWait, !hasWork {
      sleepers += 1
      condition.wait()
      (sleepers, isWaking) = (sleepers - 1, false)
    }
    let step = takeStep()
    let wakesSleeper = hasWork && claimSleeper()
    let wakesWatchdog = sleepers == 0 && hasWork && !exchange(&isWatched, with: true)
    condition.unlock()
    if wakesSleeper { condition.signal() }
    if wakesWatchdog { watchdogAlarm.signal() }
    return step
  }

  private var hasWork: Bool { nextPoll != nil || lanes.contains { $0.nextTicket != nil } }

  private func takeStep() -> Step? {
    let lane = lanes.min { $0.nextTicket ?? .max < $1.nextTicket ?? .max }
    guard let lane, lane.nextTicket != nil else { return nextPoll == nil ? nil : takePoll(mayWait: true) }
    if let nextPoll, nextPoll <= .now { return takePoll(mayWait: false) }
    steps += 1
    lane.room -= 1
    return .run(lane.waiting.removeFirst().job, in: lane)
  }

  private func takePoll(mayWait: Bool) -> Step {
    (steps, nextPoll) = (steps + 1, nil)
    return .poll(mayWait: mayWait)
  }

  private func claimSleeper() -> Bool { sleepers > 0 && !exchange(&isWaking, with: true) }

  // MARK: - The watchdog

  /// It rests until work has to wait for a thread, and again once the loop is idle.
  @Sendable private func watch() {
    while true {
      watchdogAlarm.wait()
      while keepsWatching() {}
    }
  }

  private func keepsWatching() -> Bool {
    let before = condition.withLock { steps }
    Thread.sleep(forTimeInterval: Self.stallTime)
    let (isStalled, isIdle) = condition.withLock {
      isWatched = steps != before || hasWork
      return (steps == before && hasWork, !isWatched)
    }
    if isStalled { DispatchQueue(label: "tallybook.spare").async { self.work(isSpare: true) } }
    return !isIdle
  }
}

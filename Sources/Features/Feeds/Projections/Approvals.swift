import TallybookFeatureKit
import TallybookShows

/// The posts and comments that wait for staff's approval, in a queue for each show. A waiting item is stored
/// as hidden.
struct Approvals {
  /// Keyed by the queue's name and the item's log position.
  private(set) var queues: Table<Pair<String, Int>, ModerationQueue.Subject>
  private(set) var sizes: Counter<String>
  private var queueNames: Table<Int, String>

  init(_ tables: inout Tables) {
    queues = tables.table("approvals")
    sizes = tables.table("approvals.sizes")
    queueNames = tables.table("approvals.queues")
  }

  /// The name of a show's queue. For nil it is the queue of the general news.
  static func queue(of show: ShowID?) -> String { show?.rawValue ?? "" }

  func contains(_ position: Int) throws -> Bool { try queueNames.contains(position) }

  mutating func add(_ subject: ModerationQueue.Subject) throws {
    let queue = Self.queue(of: subject.feed.show)
    try queueNames.put(queue, at: subject.position)
    try queues.put(subject, at: Pair(queue, subject.position))
    try sizes.add(1, to: queue)
  }

  mutating func remove(_ position: Int) throws {
    guard let queue = try queueNames.take(position) else { return }
    try queues.remove(Pair(queue, position))
    try sizes.add(-1, to: queue)
  }
}

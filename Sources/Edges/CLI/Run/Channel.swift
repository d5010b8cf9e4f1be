import Foundation

/// A bounded queue between two threads. The sender blocks while it holds `capacity` elements.
///
/// Sendable because `condition` guards its state.
final class Channel<Element: Sendable>: @unchecked Sendable {
  private let capacity: Int
  private let condition = NSCondition()
  private var elements: [Element] = []
  private var ending: Result<Void, any Error>?

  init(capacity: Int) { self.capacity = capacity }

  /// Drops the element if either side has ended.
  func send(_ element: Element) {
    condition.withLock {
      while elements.count >= capacity, ending == nil { condition.wait() }
      if ending == nil { elements.append(element) }
      condition.broadcast()
    }
  }

  /// The next element. After the last, nil, or the error that ended the other side.
  func receive() throws -> Element? {
    try condition.withLock {
      while elements.isEmpty, ending == nil { condition.wait() }
      condition.broadcast()
      if elements.isEmpty { try ending?.get() }
      return elements.isEmpty ? nil : elements.removeFirst()
    }
  }

  /// Closes the channel. Only the first call has an effect.
  func end(_ result: Result<Void, any Error> = .success(())) {
    condition.withLock {
      if ending == nil { ending = result }
      condition.broadcast()
    }
  }

  /// Closes the channel from the receiving side, and drops the queued elements.
  func abort(_ error: any Error) {
    condition.withLock {
      (elements, ending) = ([], .failure(error))
      condition.broadcast()
    }
  }
}

import Dispatch

extension Range<Int> {
  /// Maps on all cores. `transform` must change nothing that it shares.
  func mapOnAllCores<Value>(_ transform: (Int) -> Value) -> [Value] {
    let share = 64
    return withoutActuallyEscaping(transform) { transform in
      Array(unsafeUninitializedCapacity: count) { values, filled in
        // Each share of the values is written by one thread.
        nonisolated(unsafe) let (values, transform) = (values, transform)
        DispatchQueue.concurrentPerform(iterations: (count + share - 1) / share) { part in
          for index in part * share..<Swift.min(count, (part + 1) * share) {
            values.initializeElement(at: index, to: transform(lowerBound + index))
          }
        }
        filled = count
      }
    }
  }
}

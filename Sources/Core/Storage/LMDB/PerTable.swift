/// A small value for each of an environment's tables.
struct PerTable<Value: BitwiseCopyable>: ~Copyable {
  private let values: UnsafeMutablePointer<Value>

  init(_ initial: Value) {
    values = .allocate(capacity: TableID.limit)
    values.initialize(repeating: initial, count: TableID.limit)
  }

  deinit { values.deallocate() }

  subscript(table: TableID) -> Value {
    get { values[Int(table.handle)] }
    nonmutating set { values[Int(table.handle)] = newValue }
  }

  func updateAll(_ change: (TableID, inout Value) -> Void) {
    for handle in 0..<TableID.limit { change(TableID(handle: UInt32(handle)), &values[handle]) }
  }
}

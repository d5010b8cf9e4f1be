import Tallybook
import TallybookCSQLite

/// SQLite's interface of virtual tables, over `EventsTable` and `EventsCursor`.
extension EventsTable {
  /// The module has no create or update callback, so its one table always exists and is read-only.
  private final class Module {
    let pointer = UnsafeMutablePointer<sqlite3_module>.allocate(capacity: 1)

    init() { pointer.initialize(to: EventsTable.callbacks()) }

    deinit { pointer.deallocate() }
  }

  func register() throws {
    let status = sqlite3_create_collation(connection.handle, Column.at.collation, SQLITE_UTF8, nil) {
      _, leftCount, left, rightCount, right in
      EventsTable.compare(
        times: Bytes(start: left, count: Int(leftCount)), Bytes(start: right, count: Int(rightCount)))
    }
    try connection.check(status)
    let module = Module()
    _ = connection.retain(module)
    try connection.check(
      sqlite3_create_module(connection.handle, Self.name, module.pointer, connection.retain(self)))
  }

  /// Compares times by value. As text, `20:05:00.5Z` would sort before `20:05:00Z`, and all of a day's events
  /// after what `datetime()` gives for its evening. Text that is not a time sorts last.
  private static func compare(times left: Bytes, _ right: Bytes) -> Int32 {
    switch (PartialTime(utf8: left)?.reading, PartialTime(utf8: right)?.reading) {
    case (let left?, let right?): left == right ? 0 : left < right ? -1 : 1
    case (_?, nil): -1
    case (nil, _?): 1
    case (nil, nil): left.elementsEqual(right) ? 0 : left.lexicographicallyPrecedes(right) ? -1 : 1
    }
  }

  private static func callbacks() -> sqlite3_module {
    var module = sqlite3_module()
    module.iVersion = 1
    module.xConnect = { database, owner, _, _, result, _ in
      let status = sqlite3_declare_vtab(database, EventsTable.declaration)
      guard status == SQLITE_OK, let owner else { return status }
      result?.pointee = TableHandle.make(
        sqlite3_vtab(), for: Unmanaged.fromOpaque(owner).takeUnretainedValue())
      return SQLITE_OK
    }
    module.xDisconnect = { TableHandle.free($0) }
    module.xBestIndex = { handle, request in
      if let request { TableHandle.object(of: handle).plan(request) }
      return SQLITE_OK
    }
    module.xOpen = { handle, result in
      result?.pointee = CursorHandle.make(
        sqlite3_vtab_cursor(), for: EventsCursor(TableHandle.object(of: handle)))
      return SQLITE_OK
    }
    module.xClose = { CursorHandle.free($0) }
    module.xFilter = { handle, plan, _, count, values in
      let cursor = CursorHandle.object(of: handle)
      return cursor.table.connection.callback {
        try cursor.start(cursor.table.plans[Int(plan)], values: SQLValue.arguments(values, count: count))
      }
    }
    module.xNext = { handle in
      let cursor = CursorHandle.object(of: handle)
      return cursor.table.connection.callback { try cursor.advance() }
    }
    module.xEof = { CursorHandle.object(of: $0).isAtEnd ? 1 : 0 }
    module.xColumn = { handle, context, number in
      let cursor = CursorHandle.object(of: handle)
      return cursor.table.connection.callback {
        try cursor.value(of: EventsTable.Column(rawValue: number) ?? .position).give(to: context)
      }
    }
    module.xRowid = { handle, result in
      result?.pointee = Int64(CursorHandle.object(of: handle).position)
      return SQLITE_OK
    }
    return module
  }

  /// Tells SQLite which of a statement's conditions and orderings the table can use, and what the scan would
  /// cost.
  private func plan(_ request: UnsafeMutablePointer<sqlite3_index_info>) {
    var plan = Plan(needsData: request.pointee.colUsed >> Column.data.rawValue != 0)
    for index in 0..<Int(request.pointee.nConstraint) {
      let condition = request.pointee.aConstraint[index]
      guard condition.usable != 0, let column = Column(rawValue: condition.iColumn),
        let comparison = Self.comparison(Int32(condition.op)),
        sqlite3_stricmp(sqlite3_vtab_collation(request, Int32(index)), column.collation) == 0,
        plan.add(column, comparison)
      else { continue }
      request.pointee.aConstraintUsage[index].argvIndex = Int32(plan.conditions.count)
    }
    if request.pointee.nOrderBy == 1, request.pointee.aOrderBy[0].iColumn == Column.position.rawValue {
      plan.isDescending = request.pointee.aOrderBy[0].desc != 0
      request.pointee.orderByConsumed = 1
    }
    // A small log is planned as a large one would be. Starting a scan costs about as much as reading 30 events.
    let rows = 1 + plan.share * Double(max(lastPosition, 1_000_000))
    request.pointee.estimatedRows = Int64(rows)
    request.pointee.estimatedCost = rows + 30
    request.pointee.idxNum = Int32(plans.count)
    plans.append(plan)
  }

  private static func comparison(_ code: Int32) -> Comparison? {
    switch code {
    case SQLITE_INDEX_CONSTRAINT_EQ: .equal
    case SQLITE_INDEX_CONSTRAINT_GE, SQLITE_INDEX_CONSTRAINT_GT: .atLeast
    case SQLITE_INDEX_CONSTRAINT_LE, SQLITE_INDEX_CONSTRAINT_LT: .atMost
    case SQLITE_INDEX_CONSTRAINT_LIKE: .like
    case SQLITE_INDEX_CONSTRAINT_GLOB: .glob
    default: nil
    }
  }
}

private typealias TableHandle = Handle<sqlite3_vtab, EventsTable>
private typealias CursorHandle = Handle<sqlite3_vtab_cursor, EventsCursor>

/// One of SQLite's structs with a Swift object right behind it, which is how C makes a subclass.
private enum Handle<Base, Object: AnyObject> {
  static func make(_ base: Base, for object: Object) -> UnsafeMutablePointer<Base> {
    let memory = UnsafeMutableRawPointer.allocate(
      byteCount: MemoryLayout<Base>.stride + MemoryLayout<Object>.stride,
      alignment: MemoryLayout<Base>.alignment)
    (memory + MemoryLayout<Base>.stride).initializeMemory(as: Object.self, repeating: object, count: 1)
    return memory.initializeMemory(as: Base.self, repeating: base, count: 1)
  }

  static func object(of handle: UnsafeMutablePointer<Base>?) -> Object { place(behind: handle).pointee }

  static func free(_ handle: UnsafeMutablePointer<Base>?) -> Int32 {
    place(behind: handle).deinitialize(count: 1)
    handle?.deallocate()
    return SQLITE_OK
  }

  private static func place(behind handle: UnsafeMutablePointer<Base>?) -> UnsafeMutablePointer<Object> {
    UnsafeMutableRawPointer(handle.unsafelyUnwrapped + 1).assumingMemoryBound(to: Object.self)
  }
}

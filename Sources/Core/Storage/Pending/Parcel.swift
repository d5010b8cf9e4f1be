import Foundation
import TallybookValues

/// Changed rows on their way to LMDB. They lie in the `PendingRows` that gave them, which must outlive the journey.
///
/// Sendable because the rows change no more, and `sorting` guards their order.
package final class Parcel: @unchecked Sendable {
  private let sorting = NSLock()
  private var orders: [KeyOrder]
  let tables: [TableID]

  init(_ orders: consuming [KeyOrder]) {
    self.orders = copy orders
    tables = orders.enumerated().filter { !$1.isEmpty }.map { TableID(handle: UInt32($0.offset)) }
  }

  /// A table's rows in key order.
  func rows(in table: TableID) -> [KeyOrder.Item] { sorting.withLock { orders[Int(table.handle)] }.all() }

  func stretch(of table: TableID, _ bounds: KeyOrder.Bounds, _ descending: Bool) -> KeyOrder.Stretch {
    sorting.withLock { orders[Int(table.handle)].stretch(bounds, descending) }
  }
}

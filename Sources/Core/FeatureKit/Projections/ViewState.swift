/// All projections, as one transaction sees them.
package final class ViewState {
  package let catalog: Catalog
  package let transaction: Transaction
  /// The ids of the catalog's tables.
  package let tables: [TableID]
  @exclusivity(unchecked) package var core: CoreProjection
  /// The projections that events are folded into; nil for all.
  @exclusivity(unchecked) package var folded: Set<Int>?
  /// Collects the stepped folds for a caller that runs them itself. If this is nil, stepped folds run to
  /// completion at once.
  @exclusivity(unchecked) package var steppedFolds: [SteppedFold]?
  @exclusivity(unchecked) private var boxes: [AnyObject?]

  package init(_ transaction: Transaction, catalog: Catalog, tables: [TableID]) {
    self.catalog = catalog
    self.transaction = transaction
    self.tables = tables
    boxes = Array(repeating: nil, count: catalog.projections.count)
    var first = Tables(transaction, ids: tables, from: 0)
    core = CoreProjection(&first)
  }

  /// The projection, which is made once for the transaction. If the book lacks it, its tables throw an error that
  /// names it.
  func box<View: Projection>(of _: View.Type) -> ViewBox<View> {
    if let index = catalog.index(of: View.self) { return box(at: index) }
    let message = "\(View.self) is in no feature of this book. List it among the projections of a Feature."
    var tables = Tables(failingWith: Refusal(.unavailable, reason: "unlisted_projection", message: message))
    return ViewBox(View(&tables))
  }

  /// The projection at this index of the catalog, which is made once for the transaction.
  func box<View: Projection>(at index: Int) -> ViewBox<View> {
    if let box = boxes[index] { return unsafeDowncast(box, to: ViewBox<View>.self) }
    var tables = Tables(self, from: catalog.projections[index].tables.lowerBound)
    let box = ViewBox(View(&tables))
    boxes[index] = box
    return box
  }
}

/// Does the next step of a fold, and tells whether there is more to do.
package typealias SteppedFold = (ViewState) throws -> Bool

@usableFromInline
final class ViewBox<View: Projection> {
  @usableFromInline @exclusivity(unchecked) var view: View

  init(_ view: View) { self.view = view }
}

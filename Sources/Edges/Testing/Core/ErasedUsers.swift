import Foundation
import TallybookCore

extension TestBook {
  /// Throws if any row of your own projections has the user's id in its key or value. Call it after erasing
  /// the user.
  ///
  /// `audit()` finds rows derived from personal properties. This method finds rows derived from the id alone.
  public func expectNoRows(of user: UserID) throws {
    let catalog = store.catalog
    let (inKey, inValue) = (user.keyBytes, user.rawValue.cbor)
    let found = try store.views.read { views, _ in
      var found: [String] = []
      for index in catalog.projections.filter({ $0.layout != nil }).flatMap(\.tables) {
        let table = catalog.tables[index]
        try views.transaction.scan(views.tables[index], in: .all) { key, value in
          let name = String(describing: try table.key.init(key: key))
          // The bytes alone would also match an id that ends like this one.
          let isInKey = key.firstRange(of: inKey) != nil && name.holds(id: user.rawValue)
          if isInKey || value.firstRange(of: inValue) != nil {
            found.append("  table \(table.name), key \(name)")
          }
          return true
        }
      }
      return found
    }
    guard !found.isEmpty else { return }
    throw UnmetExpectation(description: (["These rows name user '\(user)':"] + found).joined(separator: "\n"))
  }
}

extension String {
  fileprivate func holds(id: String) -> Bool {
    ranges(of: id).contains { range in
      range.lowerBound == startIndex || !String(self[index(before: range.lowerBound)]).isID
    }
  }
}

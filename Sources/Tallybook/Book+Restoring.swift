extension Book {
  /// Makes a new store from a backup, and verifies it. It needs no open book, so you can use it when the
  /// store is lost.
  ///
  /// - Parameters:
  ///   - backup: The backup's folder.
  ///   - path: Where the new store is to be. Nothing that is there is overwritten.
  ///   - point: The last point of the history to keep; by default the end. Later erasures still apply.
  ///   - erasures: More users to erase. If the original store is lost, pass this list, even if it is empty. A
  ///     running backup does not need it.
  ///   - origin: Where the backup's store is now, if it has been moved.
  ///   - features: Your own features.
  ///   - progress: Called as the work advances.
  /// - Returns: What was restored.
  /// - Throws: A `Refusal`, a `StoreError` or `CancellationError`. No store is created then.
  @discardableResult
  public static func restore(
    from backup: String, to path: String, upTo point: HistoryPoint? = nil, erasures: [UserID]? = nil,
    origin: String? = nil, features: [Feature] = [], progress: BookAdmin.Progress? = nil
  ) async throws -> Restoration {
    try await BookAdmin.restore(
      from: backup, to: path, upTo: point, erasures: erasures, origin: origin,
      catalog: Catalog(Feature.standard + features), sharing: nil, progress: progress)
  }
}

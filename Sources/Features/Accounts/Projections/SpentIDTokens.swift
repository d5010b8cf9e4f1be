import TallybookFeatureKit

/// The ID tokens that have been used to log in. Each is kept until it expires.
struct SpentIDTokens: Projection {
  static let name = "spent-id-tokens"
  static let version = 1

  /// The most expired tokens that are deleted each time a token is added.
  private static let sweep = 16

  /// By expiry and digest.
  private var spent: KeySet<Pair<Timestamp, String>>

  init(_ tables: inout Tables) { spent = tables.table("spent") }

  static func fold(_ on: Folds<SpentIDTokens>) {
    on(IDTokenSpent.self) { view, event, stamp in
      for (key, _) in try view.spent.rows(in: .firstParts(through: stamp.recordedAt), limit: sweep) {
        try view.spent.remove(key)
      }
      try view.spent.insert(Pair(event.expires, event.digest.boundedKey))
    }
  }

  func holds(_ proof: IdentityProof) throws -> Bool {
    try spent.contains(Pair(proof.expires, proof.digest.boundedKey))
  }
}

extension DecisionContext {
  /// Refuses an ID token that has been used to log in. Also refuses an expired token, whose use may have been
  /// forgotten.
  func checkUnspent(_ proof: IdentityProof) throws {
    guard recordedAt < proof.expires, try !view(SpentIDTokens.self).holds(proof) else {
      throw Refusal.forbidden("id_token_used", "This ID token is used or expired. Get a new one.")
    }
  }
}

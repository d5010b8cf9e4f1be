extension Feature {
  /// A feature's relations to the other features of a book.
  struct Links: Sendable {
    private final class Identity: Sendable {}

    var requirements: [Feature] = []
    var guards: [CommandGuard] = []
    /// Commands and queries that are left out of a book which lacks one of these features.
    var conditions: [(messages: [any BookMessage.Type], features: [Feature])] = []
    /// The boards that the feature registers under their own names.
    var boards: [String: @Sendable (Context) -> Board] = [:]
    var keepsUsers = false
    var pictures: (@Sendable (Context) -> any PictureIndex)?
    /// Identifies the feature and its copies, since names need not be unique.
    private let identity = Identity()

    var id: ObjectIdentifier { ObjectIdentifier(identity) }
  }

  package var name: String { vocabulary.name }

  /// A copy of the feature that adds these features to any book that has it.
  package func requiring(_ features: Feature...) -> Feature { linking { $0.requirements += features } }

  /// A copy of the feature that has these commands and queries only in a book that also has `features`.
  package func offering(_ messages: any BookMessage.Type..., onlyWith features: Feature...) -> Feature {
    linking { $0.conditions.append((messages, features)) }
  }

  /// The same feature, with a board that `Context.board(named:)` finds.
  package func registering(board name: String, _ board: @escaping @Sendable (Context) -> Board) -> Feature {
    linking { $0.boards[name] = board }
  }

  /// A copy of the feature, marked as the feature that creates the book's users.
  package var keepingUsers: Feature { linking { $0.keepsUsers = true } }

  /// A copy of the feature, marked as the feature that indexes the book's pictures.
  package func keepingPictures(in index: @escaping @Sendable (Context) -> any PictureIndex) -> Feature {
    linking { $0.pictures = index }
  }

  /// The feature list for a book that is opened with `only:`. Such a book may lack a feature that would
  /// change its answers, so it refuses even to read a store that holds events it does not know.
  package static func only(_ features: [Feature]) -> [Feature] { features + [selectionMark] }

  fileprivate static let selectionMark = Feature("only")

  private func linking(_ change: (inout Links) -> Void) -> Feature {
    var feature = self
    change(&feature.links)
    return feature
  }
}

extension [Feature] {
  /// Whether the list was made by `Feature.only`.
  var isSelection: Bool { has(.selectionMark) }

  /// Each feature once, after all that it requires, and without the messages whose conditions are not met.
  var resolved: [Feature] {
    var all: [Feature] = []
    func add(_ feature: Feature) {
      guard !all.has(feature), feature.links.id != Feature.selectionMark.links.id else { return }
      feature.links.requirements.forEach(add)
      all.append(feature)
    }
    forEach(add)
    return all.map { feature in
      let absent = feature.links.conditions.filter { !$0.features.allSatisfy(all.has) }.flatMap(\.messages)
      func isAbsent(_ plan: MessagePlan) -> Bool { absent.contains { $0 == plan.type } }
      var feature = feature
      feature.vocabulary.commands.removeAll(where: isAbsent)
      feature.vocabulary.queries.removeAll(where: isAbsent)
      return feature
    }
  }

  /// The reasons why these resolved features cannot be in one book.
  var linkMistakes: [String] {
    let commands = Set(flatMap(\.vocabulary.commands).map { ObjectIdentifier($0.type) })
    let unguardable = flatMap { feature in
      feature.links.guards.filter { !commands.contains(ObjectIdentifier($0.command)) }.map {
        "'\(feature.name)' guards \($0.command), which no feature lists. Name its feature in 'requires'."
      }
    }
    let keepers = filter(\.links.keepsUsers).map(\.name.quoted)
    return unguardable
      + (keepers.count > 1
        ? ["Both \(keepers.joined(separator: " and ")) keep users, and a book takes only one of them."] : [])
  }

  private func has(_ feature: Feature) -> Bool { contains { $0.links.id == feature.links.id } }
}

extension Catalog {
  package func has(_ feature: Feature) -> Bool { featureIDs.contains(feature.links.id) }

  package func has(all features: Feature...) -> Bool { features.allSatisfy(has) }

  package var hasUsers: Bool { features.contains(where: \.links.keepsUsers) }

  /// Throws a refusal if the book lacks the feature.
  package func require(_ feature: Feature) throws {
    guard has(feature) else { throw Refusal.absentFeature(feature.name) }
  }
}

extension Context {
  /// Whether the book has a feature. Use it for a feature that yours can work without.
  public final func has(_ feature: Feature) -> Bool { views.catalog.has(feature) }

  /// Throws a refusal if the book lacks the feature.
  package final func require(_ feature: Feature) throws { try views.catalog.require(feature) }

  /// The board that the feature of the same name has registered.
  package final func board(named name: String) throws -> Board {
    for feature in views.catalog.features { if let board = feature.links.boards[name] { return board(self) } }
    throw Refusal.absentFeature(name)
  }
}

extension Refusal {
  fileprivate static func absentFeature(_ name: String) -> Refusal {
    .notFound("absent_feature", "This needs the feature '\(name)', which the book was opened without.")
  }
}

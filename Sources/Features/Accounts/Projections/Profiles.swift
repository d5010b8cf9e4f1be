import TallybookFeatureKit

/// The details that a user has entered about themselves.
package struct ProfileDetails: PackedRow, Equatable {
  package static let none = ProfileDetails()

  package var givenName: String?
  package var familyName: String?
  package var birthdate: LocalDate?
  package var sex: UserSex?
  package var weightKg: Amount?
  package var heightCm: Amount?
  package var job: String?
  package var about: String?
  package var links: [String]?
  package var photo: String?
  package var interests: [String]?

  /// Whether these details show other users something that `old` did not.
  func publishesMore(than old: ProfileDetails) -> Bool {
    !Set(publicTexts).isSubset(of: old.publicTexts)
  }

  private var publicTexts: [String] {
    [job, about, photo].compactMap(\.self) + (links ?? []) + (interests ?? [])
  }

  mutating func apply(_ update: UserUpdated) {
    func change<Value>(_ field: WritableKeyPath<Self, Value?>, _ change: Clearable<Value>?) {
      if let change { self[keyPath: field] = change.value }
    }
    change(\.givenName, update.givenName)
    change(\.familyName, update.familyName)
    change(\.birthdate, update.birthdate)
    change(\.sex, update.sex)
    change(\.weightKg, update.weightKg)
    change(\.heightCm, update.heightCm)
    change(\.job, update.job)
    change(\.about, update.about)
    change(\.links, update.links)
    change(\.photo, update.photo)
    change(\.interests, update.interests)
  }
}

/// Users' details. They are stored apart from the accounts, which nearly every command reads.
package struct Profiles: Projection {
  package static let name = "profiles"
  package static let version = 2

  private var details: Table<UserID, ProfileDetails>

  package init(_ tables: inout Tables) { details = tables.owned("details") }

  package static func fold(_ on: Folds<Profiles>) {
    on(UserUpdated.self) { view, event, _ in
      try view.details.update(event.user, from: ProfileDetails()) { $0.apply(event) }
    }
  }

  package func details(of user: UserID) throws -> ProfileDetails { try details[user] ?? ProfileDetails() }

  /// The URL of the user's photo, or else of a generated avatar.
  package func avatar(of user: UserID) throws -> String {
    try details[user]?.photo ?? Avatar.drawn(for: user)
  }
}

extension Context {
  package var profiles: Profiles { view() }
}

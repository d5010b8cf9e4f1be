import TallybookFeatureKit

extension UpdateUser {
  package static let access = Access.users

  package func decide(in context: DecisionContext) throws {
    // Leaving the public boards moves all of the user's standings, and must never be refused for its size.
    if healthVisibility == nil || healthVisibility?.value == .nobody, focusVisibility?.value != .everyone {
      context.liftWorkLimit()
    }
    let photo = try context.resolvePicture(photo, field: "photo")
    for link in links?.value ?? [] { try link.checkWebAddress(field: "links") }
    // No zone is more than a day ahead of UTC.
    if let born = birthdate?.value, born > Zone.utc.date(at: context.recordedAt).advanced(by: 1) {
      throw Refusal.invalid("bad_value", "Field 'birthdate' lies in the future.")
    }
    let update = UserUpdated(
      user: try context.user(), homeZone: homeZone, language: language, healthVisibility: healthVisibility,
      givenName: givenName, familyName: familyName, birthdate: birthdate, sex: sex, weightKg: weightKg,
      heightCm: heightCm, job: job, about: about, links: links, photo: photo, interests: interests,
      focusVisibility: focusVisibility)
    let before = try (context.accounts.existing(update.user), context.profiles.details(of: update.user))
    var after = before
    after.0.apply(update)
    after.1.apply(update)
    if after.1.publishesMore(than: before.1) { try context.checkNotMuted() }
    let changesZone =
      try homeZone.map { try $0.value != context.accounts.chosenZone(of: update.user) } ?? false
    try context.usePicture(photo?.value, field: "photo", at: PicturePlace("profile", update.user))
    if after != before || changesZone { try context.emit(update) }
  }
}

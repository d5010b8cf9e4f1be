import TallybookFeatureKit

extension GroupCreatedV1 {
  package var upcast: (any Foldable)? {
    GroupCreated(group: group, founder: founder, name: name, about: about, unsealed: true)
  }
}

extension GroupUpdatedV1 {
  package var upcast: (any Foldable)? { GroupUpdated(group: group, name: name, about: about, author: author) }
}

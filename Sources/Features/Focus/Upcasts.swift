import TallybookFeatureKit

extension FocusLabelAddedV1 {
  package var upcast: (any Foldable)? { FocusLabelAdded(user: user, type: type, label: label, name: name) }
}

extension FocusLabelRenamedV1 {
  package var upcast: (any Foldable)? { FocusLabelRenamed(user: user, type: type, label: label, name: name) }
}

extension FocusLabelRemovedV1 {
  package var upcast: (any Foldable)? { FocusLabelRemoved(user: user, type: type, label: label) }
}

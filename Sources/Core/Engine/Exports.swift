@_exported import TallybookFeatureKit

@_exported import TallybookValues

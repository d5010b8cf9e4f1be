@_exported import TallybookEngine

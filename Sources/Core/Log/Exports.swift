@_exported import TallybookCrypto

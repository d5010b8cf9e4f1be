// A feature imports this module alone, and gets values, messages and tables with it.
@_exported import TallybookCoding
@_exported import TallybookCoreMessages
@_exported import TallybookCrypto
@_exported import TallybookStorage

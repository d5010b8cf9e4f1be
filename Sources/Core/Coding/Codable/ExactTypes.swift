/// The value, if its type is just this one. Unlike a cast it is quick, and does not look into an optional.
@inline(__always)
func exactly<Value, Wanted>(_ value: Value, as _: Wanted.Type = Wanted.self) -> Wanted? {
  Value.self == Wanted.self ? unsafeBitCast(value, to: Wanted.self) : nil
}

/// Whether it is one of the integers other than `Int` that a coder must handle itself.
func isSizedInteger(_ type: Any.Type) -> Bool {
  type == Int8.self || type == Int16.self || type == Int32.self || type == Int64.self || type == Int128.self
    || type == UInt.self || type == UInt8.self || type == UInt16.self || type == UInt32.self
    || type == UInt64.self || type == UInt128.self
}

/// The value, if it has exactly this type. This is faster than a cast, and does not unwrap an optional.
@inline(__always)
func exactly<Value, Wanted>(_ value: Value, as _: Wanted.Type = Wanted.self) -> Wanted? {
  Value.self == Wanted.self ? unsafeBitCast(value, to: Wanted.self) : nil
}

/// Whether the type is an integer type other than `Int`, which a coder must handle itself.
func isSizedInteger(_ type: Any.Type) -> Bool {
  type == Int8.self || type == Int16.self || type == Int32.self || type == Int64.self || type == Int128.self
    || type == UInt.self || type == UInt8.self || type == UInt16.self || type == UInt32.self
    || type == UInt64.self || type == UInt128.self
}

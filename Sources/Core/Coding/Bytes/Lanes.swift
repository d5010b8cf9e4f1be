extension SIMD {
  /// Sets one lane where it lies. With a lane that varies, the subscript copies the whole vector twice.
  @inlinable @inline(__always)
  package mutating func set(lane: Int, to value: Scalar) {
    precondition((0..<scalarCount).contains(lane))
    withUnsafeMutablePointer(to: &self) {
      UnsafeMutableRawPointer($0).assumingMemoryBound(to: Scalar.self)[lane] = value
    }
  }
}

extension String {
  /// FNV-1a, which is the same in every process and release. It is no defence against chosen collisions.
  var stableHash: UInt64 { utf8.reduce(0xcbf2_9ce4_8422_2325) { ($0 ^ UInt64($1)) &* 0x100_0000_01b3 } }
}

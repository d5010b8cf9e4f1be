extension String {
  /// The BLAKE2b-256 hash of the text in hexadecimal, as `b2sum -l 256` prints it.
  package var blake2b: String { Digest(of: Array(utf8)).description }
}

import TallybookFeatureKit

/// The picture for a user without a photo: five by five squares, mirrored, in a hue chosen by the hash of the
/// user's id.
package enum Avatar {
  /// An SVG as a `data:` URL, so that it goes wherever a photo's URL would.
  package static func drawn(for user: UserID) -> String {
    let hash = Digest(of: Array(user.rawValue.utf8)).bytes
    let hue = (Int(hash[0]) << 8 | Int(hash[1])) % 360
    // The centre is always filled, so that no picture is empty.
    var outline = ""
    for y in 0..<5 {
      for x in 0..<5 {
        let byte = hash[2 + 3 * y + min(x, 4 - x)]
        if !byte.isMultiple(of: 2) || (x, y) == (2, 2) { outline += "M\(x),\(y)h1v1h-1z" }
      }
    }
    let svg = """
      <svg xmlns='http://www.w3.org/2000/svg' viewBox='-1 -1 7 7'>\
      <path fill='hsl(\(hue),60%,92%)' d='M-1,-1h7v7h-7z'/>\
      <path fill='hsl(\(hue),60%,40%)' d='\(outline)'/></svg>
      """
    return "data:image/svg+xml," + svg.map { escapes[$0] ?? String($0) }.joined()
  }

  private static let escapes: [Character: String] = [
    "<": "%3C", ">": "%3E", " ": "%20", "%": "%25", "'": "%22",
  ]
}

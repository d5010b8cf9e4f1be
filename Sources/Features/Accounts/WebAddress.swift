import Foundation
import TallybookFeatureKit

extension String {
  /// Refuses anything but an `http` or `https` URL, since clients use the text in links and pictures.
  package func checkWebAddress(field: String) throws {
    guard isWebAddress else {
      throw Refusal.invalid("bad_url", "Field '\(field)' takes only http or https URLs.")
    }
  }

  var isWebAddress: Bool {
    guard isOneVisibleWord, let url = URLComponents(string: self) else { return false }
    return ["http", "https"].contains(url.scheme?.lowercased()) && url.host?.isEmpty == false
  }

  /// Whether the text has no space and no control character.
  var isOneVisibleWord: Bool {
    !unicodeScalars.contains {
      $0.properties.isWhitespace || [.control, .format].contains($0.properties.generalCategory)
    }
  }
}

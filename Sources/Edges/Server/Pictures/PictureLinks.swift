import Foundation
import Tallybook
import TallybookCMicroHTTP
import TallybookCSodium

/// Signs and checks the URLs with which an `<img>` loads a picture without a token.
///
/// A URL is valid until the end of the next hour. It stays the same for an hour, so browsers can cache the
/// picture.
final class PictureLinks: Sendable {
  private static let period = 3600
  /// The end of a field's name and the start of a reference. Within a JSON string both quotes would be escaped.
  private static let marker = Array(("\":\"" + PictureReference.prefix).utf8)
  private static let fields = ["photo", "image", "banner", "avatar", "url"]

  /// Where clients reach the server; empty for URLs that are relative to it.
  private let origin: String
  private let clock: Store.Clock
  /// The last answers that were signed for live streams, which a whole audience may share.
  private let recent = Locked<[(answer: SharedAnswer, expires: Int, line: [UInt8])]>([])

  init(origin: String?, clock: @escaping Store.Clock) { (self.origin, self.clock) = (origin ?? "", clock) }

  /// When a URL that is signed now stops working, in seconds since 1970.
  var expiry: Int { (clock().seconds / Self.period + 2) * Self.period }

  /// How long it is until URLs are signed anew.
  var timeToRenewal: Duration { .seconds(expiry - Self.period - clock().seconds) }

  func url(of reference: PictureReference, size: PictureSize? = nil) -> String {
    let expires = expiry
    return "\(origin)\(PictureReference.path)\(reference.id)?expires=\(expires)"
      + "&signature=\(Self.signature(of: reference, expires: expires))" + (size.map { "&size=\($0)" } ?? "")
  }

  func isGood(_ signature: String, expires: Int, for picture: Picture) -> Bool {
    let wanted = Self.signature(of: picture.reference, expires: expires)
    return clock().seconds < expires && signature.utf8.count == wanted.utf8.count
      && sodium_memcmp(signature, wanted, wanted.utf8.count) == 0
  }

  /// Result lines with a signed URL in the place of each reference; nil if they have none.
  func signing(_ json: [UInt8]) -> [UInt8]? {
    var (signed, copied, searched) = ([UInt8](), 0, 0)
    while let found = Self.findMarker(in: json, from: searched) {
      let start = found + 3
      searched = start
      guard
        let field = Self.fields.first(where: {
          json[..<found].reversed().starts(with: "\"\($0)".utf8.reversed())
        }),
        let end = json[start...].firstIndex(of: UInt8(ascii: "\"")),
        let reference = PictureReference(String(decoding: json[start..<end], as: UTF8.self))
      else { continue }
      signed += json[copied..<start]
      signed += JSON.string(url(of: reference, size: field == "avatar" ? .small : nil)).bytes.dropFirst()
        .dropLast()
      copied = end
    }
    return copied == 0 ? nil : signed + json[copied...]
  }

  /// Signs the URLs in a live query's answer, once for all of its subscribers.
  func signing(_ answer: SharedAnswer) -> [UInt8]? {
    guard case let line = answer.line, Self.findMarker(in: line, from: 0) != nil else { return nil }
    let expires = expiry
    if let known = recent.withLock({ $0.last { $0.answer === answer && $0.expires == expires } }) {
      return known.line
    }
    guard let signed = signing(line) else { return nil }
    recent.withLock { $0 = $0.suffix(15) + [(answer, expires, signed)] }
    return signed
  }

  /// Signs the URLs in a response of result lines.
  func signing(_ response: HTTPResponse) -> HTTPResponse {
    guard case .bytes(let bytes) = response.body, let signed = signing(bytes) else { return response }
    var response = response
    response.body = .bytes(signed)
    return response
  }

  private static func findMarker(in json: [UInt8], from start: Int) -> Int? {
    json.withUnsafeBytes { json in
      guard let base = json.baseAddress,
        let found = memmem(base + start, json.count - start, marker, marker.count)
      else { return nil }
      return base.distance(to: UnsafeRawPointer(found))
    }
  }

  private static func signature(of reference: PictureReference, expires: Int) -> String {
    let key = SecretKey(words: SIMD32(Digest(of: Array(reference.secret.utf8)).bytes))
    return String("\(reference.id) \(expires)".withBytes(key.digest(of:)).description.prefix(32))
  }
}

import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// A picture that the server has accepted.
public struct UploadedPicture: Equatable, Sendable {
  /// The sizes in which the server keeps a picture.
  @nonexhaustive
  public enum Size: String, Sendable {
    /// At most 160 pixels on the longer side.
    case small
    /// At most 640 pixels on the longer side.
    case medium
    /// At most 2,048 pixels on the longer side.
    case full
  }

  /// Its id, which fields such as `photo` and `image` accept.
  public let picture: String
  /// A signed URL that expires, exactly as the server returned it.
  public let url: String
}

extension RemoteBook {
  /// Uploads the bytes of a JPEG, PNG, WebP or HEIC now. The server strips its metadata.
  ///
  /// After `unavailable`, upload the same bytes again with the same `id`, which gives the same picture.
  public func uploadPicture(_ bytes: Data, id: String? = nil) async throws -> UploadedPicture {
    let id = try Self.checked(id)
    return try await authorized { _, token in
      var request = server.request(
        "v1/pictures", token: token, posting: bytes, as: "application/octet-stream")
      request.setValue(id, forHTTPHeaderField: "Idempotency-Key")
      let response = try await server.response(to: request)
      guard let picture = response.json?["picture"]?.string, let url = response.json?["url"]?.string else {
        throw response.failure
      }
      return UploadedPicture(picture: picture, url: url)
    }
  }

  /// Downloads a picture with the user's token, so a URL from a cached result works even after it has expired.
  ///
  /// - Parameters:
  ///   - picture: The id of an uploaded picture, or its URL as a result gives it.
  ///   - size: Which size to get; by default that of the URL, or else the full size.
  /// - Returns: The bytes of a JPEG or PNG.
  /// - Throws: A `Refusal`, which is `not_found` if the user may not see the picture, and `bad_url` for a link to
  ///   anything but an uploaded picture.
  public func downloadPicture(_ picture: String, size: UploadedPicture.Size? = nil) async throws -> Data {
    let link = picture.isID ? nil : URLComponents(string: picture)
    let id =
      link?.path.firstRange(of: "/v1/pictures/").flatMap { link?.path[$0.upperBound...] } ?? picture[...]
    guard String(id).isID else {
      throw Refusal.invalid(
        "bad_url", "\(picture.quoted) is neither the id nor the URL of an uploaded picture.")
    }
    let size = size?.rawValue ?? link?.queryItems?.last { $0.name == "size" }?.value ?? "full"
    return try await authorized { _, token in
      // Only the id is taken from the URL, so that the token goes to no other host.
      var request = server.request("v1/pictures/\(id)", token: token)
      request.url?.append(queryItems: [URLQueryItem(name: "size", value: size)])
      let response = try await server.response(to: request)
      guard response.head.statusCode == 200, response.head.mimeType?.hasPrefix("image/") == true else {
        throw response.failure
      }
      return response.body
    }
  }

  /// Downloads all that the server holds about the user into a file, which it replaces. A failure leaves no file.
  public func downloadExport(to path: String) async throws {
    try await authorized { _, token in
      let url = URL(fileURLWithPath: path)
      try Data().write(to: url)
      do {
        let file = try FileHandle(forWritingTo: url)
        defer { try? file.close() }
        let response = try await Response(
          Transport.start(server.request("v1/export", token: token)), savingTo: file)
        // A hotel's login page has status 200 too.
        guard response.head.statusCode == 200, response.head.mimeType == "application/json" else {
          throw response.failure
        }
      } catch {
        try? FileManager.default.removeItem(at: url)
        throw error
      }
    }
  }
}

import Tallybook

/// A custom route. Before the handler runs, the server identifies the caller and applies its rate limits,
/// body size limit and CORS rules.
public struct ServerRoute: Sendable {
  /// A request's method. A route for `get` answers HEAD too.
  public enum Method: String, Sendable {
    /// Reads.
    case get = "GET"
    /// Acts or creates.
    case post = "POST"
    /// Replaces.
    case put = "PUT"
    /// Changes a part.
    case patch = "PATCH"
    /// Removes.
    case delete = "DELETE"
  }

  /// Who may call a route. Anybody else is refused before the handler runs.
  @nonexhaustive
  public enum Audience: Sendable {
    /// Users, screens and callers without a token.
    case anyone
    /// Whoever is logged in.
    case users
    /// Organizers and admins.
    case staff
    /// Admins alone.
    case admins
  }

  let method: Method
  let path: String
  let audience: Audience
  let handler: @Sendable (ServerRequest) async throws -> ServerResponse

  /// Creates a route. If several routes match a request, the first in the list answers.
  ///
  /// - Parameters:
  ///   - method: The HTTP method.
  ///   - path: A path such as `/cards/:user`. A segment with a colon matches anything, and names a parameter.
  ///   - audience: Who may call the route.
  ///   - handler: Answers the request. A `Refusal` that it throws is sent with its status. Any other error is
  ///     logged, and the client gets a 503 without its details.
  public init(
    _ method: Method, _ path: String, for audience: Audience,
    handler: @escaping @Sendable (ServerRequest) async throws -> ServerResponse
  ) {
    (self.method, self.path, self.audience, self.handler) = (method, path, audience, handler)
  }
}

import TallybookCoreMessages
import TallybookShowsMessages

/// The name of a feed.
@nonexhaustive
public enum FeedID: Hashable, Sendable {
  /// `news`: from staff, to everyone.
  case news
  /// `news:SHOW`: from staff about one show, to everyone.
  case showNews(ShowID)
  /// `wall:SHOW`: among a show's attendees.
  case wall(ShowID)
  /// `user:USER`: from one user, to their friends.
  case user(UserID)
  /// `group:GROUP`: among the members of an interest group.
  case group(GroupID)
}

extension FeedID: LosslessStringConvertible, CodedAsDescription {
  /// Reads a name such as `wall:s1`.
  public init?(_ text: String) {
    switch text.kindAndID {
    case ("news", nil): self = .news
    case ("news", let show?): self = .showNews(ShowID(show))
    case ("wall", let show?): self = .wall(ShowID(show))
    case ("user", let user?): self = .user(UserID(user))
    case ("group", let group?): self = .group(GroupID(group))
    default: return nil
    }
  }

  /// The name, such as `wall:s1`.
  public var description: String {
    switch self {
    case .news: "news"
    case .showNews(let show): "news:" + show.rawValue
    case .wall(let show): "wall:" + show.rawValue
    case .user(let user): "user:" + user.rawValue
    case .group(let group): "group:" + group.rawValue
    }
  }
}

import TallybookFeatureKit
import TallybookFeedsMessages

/// One event's notification for one user. A notice holds nothing that is sealed under another user's key, and
/// its text is composed when it is read.
struct Notice: Row {
  let kind: NotificationKind
  let at: Timestamp
  /// The other user that the notice names.
  var user: UserID?
  /// The id of the post, show, prize, pomodoro or announcement.
  var subject: String?
  /// The id of the comment, or of the show for a prize that went to a place on the board.
  var detail: String?
  /// The title of the show or prize, or the text of an announcement or of a program's notice.
  var title: String?
  var rank: Int?
  /// The group that the post is in.
  var group: GroupID?

  /// The topics under which the notice is indexed, so that it can be retracted: its user, its subject and its
  /// group.
  func topics(for recipient: UserID) -> [Topic] {
    [
      user.map { Topic(naming: $0, to: recipient) }, subject.map { Topic(kind, $0, detail: detail) },
      group.map(Topic.init(in:)),
    ].compactMap(\.self)
  }
}

/// What notices are about, such as a post. A topic without a detail matches the notices with any detail.
struct Topic {
  typealias Key = Triple<String, String, Int>

  private let name: String
  private let detail: String?

  init(naming user: UserID, to recipient: UserID? = nil) {
    name = "user:\(user)"
    detail = recipient?.rawValue
  }

  init(in group: GroupID) {
    name = "group:\(group)"
    detail = nil
  }

  init(_ kind: NotificationKind, _ subject: String, detail: String? = nil) {
    name = "\(kind.rawValue):\(subject)"
    self.detail = detail
  }

  func key(at position: Int) -> Key { Key(name, detail ?? "", position) }

  var range: KeyRange<Key> { detail.map { .under(name, $0) } ?? .under(name) }
}

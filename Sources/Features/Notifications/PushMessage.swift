import TallybookAccounts
import TallybookFeatureKit
import TallybookShows

/// A notification, to be pushed to one user's devices.
public struct PushMessage: Sendable, Equatable {
  /// The user to notify.
  public let recipient: UserID
  /// The notification as the recipient's inbox shows it. Use its position and the recipient to recognize a
  /// repeated push.
  public let item: InboxItem
  /// The devices that the recipient has registered, and whose logins are open.
  public let devices: [PushDevice]
  /// How many of the recipient's notifications are unread, for the app's badge.
  public let unread: Int
  /// When a service should give up on a device that is offline: after a day, or as the next quiet hours begin.
  public let expires: Timestamp

  /// The events that can cause a push.
  package static var sources: [any BookEvent.Type] { Inboxes.sources + [AnnouncementSent.self] }
}

/// A page of one item.
private struct Step: PagedQuery {
  let limitOrDefault = 1
  let after: PageCursor?
}

extension Context {
  /// The push for the next user whom an event concerns, if that user gets a push, and a cursor for the
  /// following user.
  package func push(of recorded: RecordedEvent, after cursor: PageCursor?) throws -> (
    PushMessage?, PageCursor?
  ) {
    let (user, next) = try recipient(of: recorded, after: cursor)
    return (try user.flatMap { try push(of: recorded, to: $0) }, next)
  }

  private func recipient(of recorded: RecordedEvent, after cursor: PageCursor?) throws -> (
    UserID?, PageCursor?
  ) {
    guard let sent = recorded.event as? AnnouncementSent else {
      return (try inboxes.recipients[recorded.position], nil)
    }
    guard try announcements[sent.announcement] != nil else { return (nil, nil) }
    if let show = sent.show {
      let page = try AttendeesQuery(show: show, limit: 1, after: cursor).answer(in: self)
      return (page.items.first?.user, page.next)
    }
    let page = try Step(after: cursor).page(of: inboxes.tallies, in: .all, total: 0) { user, _ in user }
    return (page.items.first, page.next)
  }

  private func push(of recorded: RecordedEvent, to user: UserID) throws -> PushMessage? {
    guard try endOfQuietHours(of: user) == nil else { return nil }
    let inbox = try Inbox(of: user, in: self)
    guard let entry = try inbox.latest(1, through: recorded.position).first,
      entry.position == recorded.position,
      !inbox.hasRead(entry.position)
    else { return nil }
    let dayAfter = recorded.recordedAt.adding(days: 1)
    return try PushMessage(
      recipient: user, item: inbox.item(entry, in: self), devices: currentDevices(of: user).map(\.device),
      unread: inbox.unread, expires: min(dayAfter, startOfQuietHours(of: user) ?? dayAfter))
  }
}

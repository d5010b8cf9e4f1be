import TallybookAccounts
import TallybookFeatureKit

extension ConversationQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<DirectMessage> {
    let reader = try context.correspondent(of: user)
    let view = context.conversations
    return try page(
      of: view.letters, in: Conversations.between(reader, user), descending: true,
      total: view.sides[Pair(reader, user)]?.messages ?? 0
    ) { _, letter in DirectMessage(author: letter.author, text: letter.text, at: letter.at) }
  }
}

extension ConversationsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<ConversationSummary> {
    let reader = try context.user()
    let view = context.conversations
    return try page(of: view.recent, in: .under(reader), descending: true, total: view.counts.sum(reader)) {
      _, other in
      try view.sides[Pair(reader, other)].map { side in
        ConversationSummary(
          user: other, username: try context.accounts.username(of: other), unread: side.unread,
          messages: side.messages, at: side.at)
      }
    }
  }
}

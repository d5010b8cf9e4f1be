import TallybookAccounts
import TallybookFeatureKit

extension GroupsQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<InterestGroup> {
    let view = context.groups
    func item(_ id: GroupID, _ group: Group) throws -> InterestGroup {
      InterestGroup(
        group: id, name: group.name, about: group.about, founder: group.founder, members: group.members,
        joined: try context.caller.user.map { try view.members.contains(Pair(id, $0)) } ?? false)
    }
    guard mineOrDefault else { return try page(of: view.groups, in: .all, total: view.count, item: item) }
    return try page(of: view.groups(of: context.user()), by: \.self) { try item($0, view.existing($0)) }
  }
}

extension GroupMembersQuery {
  package static let access = Access.users

  package func answer(in context: Context) throws -> ResultPage<NamedUser> {
    let view = context.groups
    if barredOrDefault {
      _ = try context.managed(group)
      return try page(of: view.barred, in: .under(group), total: view.barred.count(in: .under(group))) {
        key, _ in
        try context.accounts.named(key.second)
      }
    }
    let total = try view.existing(group).members
    guard try context.isStaff || view.isMember(context.user(), of: group) else {
      throw Refusal.forbidden("not_member", "Only members and staff see who is in '\(group)'.")
    }
    return try page(of: view.members, in: .under(group), total: total) { key, _ in
      try context.accounts.named(key.second)
    }
  }
}

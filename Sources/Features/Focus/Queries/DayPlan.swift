import TallybookAccounts
import TallybookFeatureKit

extension FocusDayPlanQuery {
  /// How many tasks of each list are considered as suggestions.
  private static let depth = 100

  package static let access = Access.users

  package func answer(in context: Context) throws -> FocusDayPlan {
    let user = try context.owner(user)
    let date = try date ?? context.today(for: user)
    let planned = try context.focusPlans.days.sum(Pair(user, date))
    let completed = try context.pomodoros.total(on: date...date, of: user).pomodoros

    var room = planned - completed
    var suggested: [FocusTask] = []
    for list in [FocusShelf.todo, .unplanned, .inventory] {
      for (_, id) in try context.focusTasks.order.rows(in: .under(user, list), limit: Self.depth)
      where room > 0 {
        let task = try context.task(id, of: user)
        // An open task needs at least one more pomodoro.
        let need = max(1, (task.estimate ?? 0) - task.pomodoros)
        guard need <= room else { continue }
        suggested.append(task)
        room -= need
      }
    }
    return FocusDayPlan(
      date: date, planned: planned, estimated: try context.focusTasks.estimates.sum(Pair(user, .todo)),
      completed: completed, suggested: suggested)
  }
}

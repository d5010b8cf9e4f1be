import TallybookAccounts
import TallybookFeatureKit

extension ScheduleShow {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws -> ScheduledShow {
    guard starts < ends else { throw Refusal.reversedShow }
    let show = show ?? context.newID()
    guard try !context.agenda.shows.contains(show) else { throw Refusal.idTaken(show, field: "show") }
    let zone = try zone ?? context.zone(of: context.caller.user)
    try context.emit(
      ShowScheduled(
        show: show, title: title, starts: starts, ends: ends, zone: zone, summary: summary, venue: venue))
    try context.configure(show, moderated: moderated, guests: guests)
    return ScheduledShow(show: show)
  }
}

extension UpdateShow {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    if let starts, let ends, starts >= ends { throw Refusal.reversedShow }
    let (old, notes) = try (context.agenda.existing(show), context.agenda.notes(on: show))
    let before = ShowUpdated(
      show: show, title: old.title, starts: old.starts, ends: old.ends, zone: old.zone,
      summary: notes.summary, venue: notes.venue)
    let after = ShowUpdated(
      show: show, title: title ?? old.title, starts: starts ?? old.starts, ends: ends ?? old.ends,
      zone: zone ?? old.zone, summary: summary.replacing(notes.summary), venue: venue.replacing(notes.venue))
    guard after.starts < after.ends else { throw Refusal.reversedShow }
    try context.agenda.scheduled(show)
    if after != before { try context.emit(after) }
    try context.configure(show, moderated: moderated, guests: guests, locked: locked, wallClosed: wallClosed)
  }
}

extension CancelShow {
  package static let access = Access.staff

  package func decide(in context: DecisionContext) throws {
    try context.agenda.scheduled(show)
    try context.emit(ShowCancelled(show: show))
  }
}

extension DecisionContext {
  /// Changes the given rules of a show, and keeps the others.
  fileprivate func configure(
    _ show: ShowID, moderated: Bool?, guests: Bool?, locked: Bool? = nil, wallClosed: Bool? = nil
  ) throws {
    let old = ShowConfigured(show, try agenda.existing(show))
    let new = ShowConfigured(
      show: show, moderated: moderated ?? old.moderated, guests: guests ?? old.guests,
      locked: locked ?? old.locked, wallClosed: wallClosed ?? old.wallClosed)
    if new != old { try emit(new) }
  }
}

extension Refusal {
  fileprivate static let reversedShow = invalid("reversed_interval", "Field 'ends' must be after 'starts'.")
}

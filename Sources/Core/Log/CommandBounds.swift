import TallybookCoding

/// Where the log can be cut: never inside a command, nor between commands that were sent together.
extension LogState {
  /// The last valid cut at or before `position`.
  package func cut(atOrBefore position: Int) throws -> Int {
    var cut = try endOfCommand(atOrBefore: position)
    guard let next = try receipt(following: cut) else { return cut }
    if next.earlierEvents > 0 { return max(0, cut - next.earlierEvents) }
    // Version 1.0 did not record `earlierEvents`, so only the command ids show which commands were sent
    // together.
    guard let shared = next.idOfFirstPart else { return cut }
    while cut > 0, let receipt = try record(.event(cut)).receipt {
      let isFirst = receipt.claim?.id.description == shared
      guard isFirst || receipt.idOfFirstPart == shared else { break }
      cut = try endOfCommand(atOrBefore: cut - 1)
      if isFirst { break }
    }
    return cut
  }

  /// How many receipts without events remain if the log is cut here. Receipts of commands that were sent together with
  /// the next event's command are dropped with that event.
  package func receiptCount(atCut cut: Int) throws -> Int {
    let head = try head
    guard cut < head.position else { return head.mark.receipts }
    var (count, later) = (0, head.mark.receipts + 1)
    while later - count > 1 {
      let middle = (count + later) / 2
      if try record(.receipt(middle)).position <= cut { count = middle } else { later = middle }
    }
    guard let shared = try receipt(following: cut)?.idOfFirstPart else { return count }
    while count > 0, case let record = try record(.receipt(count)), record.position == cut {
      let isFirst = record.receipt?.claim?.id.description == shared
      guard isFirst || record.receipt?.idOfFirstPart == shared else { break }
      count -= 1
      if isFirst { break }
    }
    return count
  }

  private func endOfCommand(atOrBefore position: Int) throws -> Int {
    try stride(from: position, to: 0, by: -1).first { try record(.event($0)).receipt != nil } ?? 0
  }

  /// The receipt of the command whose events come next; nil at the end of the log.
  private func receipt(following position: Int) throws -> Receipt? {
    for next in stride(from: position + 1, through: try head.position, by: 1) {
      if let receipt = try record(.event(next)).receipt { return receipt }
    }
    return nil
  }
}

extension Receipt {
  /// If the command's id is `ID#2` or later, the `ID` under which the commands were sent together.
  fileprivate var idOfFirstPart: String? {
    guard let id = claim?.id.description, let mark = id.lastIndex(of: "#") else { return nil }
    return String(id[..<mark])
  }
}

import Tallybook

/// Decides which user owns each row: the user that the row names, or the user in the options.
struct TableOwner {
  private let userColumn: Int?
  /// An ignored column that might distinguish people.
  private let personColumn: (index: Int, heading: String)?
  private let chosen: UserID?
  /// The first 1,000 distinct names in the file, plus the chosen user's.
  private var names: Set<String> = []
  /// Whether the file names a single user whose id differs from the user in the options.
  private var isRenamed = false

  init(header: [String], userColumn: Int?, options: ImportOptions) {
    (self.userColumn, chosen) = (userColumn, options.user)
    let found = header.firstIndex { ["id", "name", "username", "person", "participant"].contains($0.folded) }
    let isOpen = userColumn == nil && options.columns["user"] == nil
    personColumn = isOpen ? found.map { ($0, header[$0].trimmed) } : nil
  }

  /// How to tell people apart, if a column may do that.
  var advice: String? {
    personColumn.map { index, heading in
      let name = heading.utf8.allSatisfy(\.isLetter) ? heading : "\(index + 1)"
      return "If \(heading.quoted) tells whose they are, give --column user=\(name)."
    }
  }

  mutating func observe(_ cells: [String]) {
    let name =
      userColumn.flatMap { try? UserID(cell: cells[$0]).rawValue }
      ?? personColumn.flatMap { index, heading in
        // A short number under `Id` is a row number.
        let cell = cells[index].trimmed
        return cell.isEmpty || heading.folded == "id" && cell.isDigits && cell.count < 7 ? nil : cell
      }
    if let name, names.count < 1000 || name == chosen?.rawValue { names.insert(name) }
  }

  mutating func settle(file: InputFile) throws {
    guard userColumn != nil else { return file.namedOwners.formUnion(names) }
    guard let chosen, let other = names.first, !names.contains(chosen.rawValue) else { return }
    guard names.count == 1 else {
      throw Refusal.invalid(
        "several_users", "The file holds several users, and \(chosen) is none of them. Name one with --user.")
    }
    file.namedOwners.insert(other)
    isRenamed = true
    file.note("The rows of \(other) were taken as those of \(chosen).")
  }

  /// Nil for the user that the options give.
  func user(of cells: [String]) throws -> UserID? {
    isRenamed ? nil : try userColumn.map { try UserID(cell: cells[$0]) }
  }
}

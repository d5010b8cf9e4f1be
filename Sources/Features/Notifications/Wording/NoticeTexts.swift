import TallybookAccounts
import TallybookFeatureKit

extension Notice {
  /// The notice's text in the reader's language, with users' current names.
  func text(for reader: UserID, in context: Context) throws -> String {
    let name = try user.map(context.accounts.username) ?? ""
    let (title, rank) = (title ?? "", rank ?? 0)
    let (english, spanish) =
      switch kind {
      case .friendRequest:
        ("\(name) wants to be your friend.", "\(name) te ha enviado una solicitud de amistad.")
      case .friendAccepted:
        ("\(name) accepted your friend request.", "\(name) ha aceptado tu solicitud de amistad.")
      case .comment: ("\(name) commented on your post.", "\(name) ha comentado tu publicación.")
      case .message: ("\(name) sent you a message.", "\(name) te ha enviado un mensaje.")
      case .trophy:
        (
          "You won a trophy for place \(rank) in \(title).",
          "Has ganado un trofeo por el puesto \(rank) en \(title)."
        )
      // A prize for a place on the board has the show as its detail.
      case .prize where detail != nil: ("You won a prize: \(title).", "Has ganado un premio: \(title).")
      case .prize: ("You won the raffle: \(title).", "Has ganado el sorteo: \(title).")
      case .pomodoro:
        ("Your pomodoro is over. Take a break.", "Tu pomodoro ha terminado. Tómate un descanso.")
      case .reminder:
        ("Time to check in: how is your day going?", "Es hora de ponerte al día: ¿cómo va tu jornada?")
      case .announcement, .notice: (title, title)
      }
    return try context.accounts.existing(reader).language == .es ? spanish : english
  }
}

import TallybookAccounts
import TallybookFeatureKit

/// Badges and insights in a user's language.
struct Wording {
  let language: UserLanguage

  func title(of milestone: Milestone) -> String {
    switch milestone {
    case .day(let metric, let amount): quantity(amount, metric) + say(" in a day", " en un día")
    case .total(let metric, let amount): quantity(amount, metric) + say(" in all", " en total")
    case .workouts(1): say("First workout", "Primer entrenamiento")
    case .workouts(let count): say("\(count) workouts", "\(count) entrenamientos")
    case .activeDays(let count): say("\(count) active days in a row", "\(count) días activos seguidos")
    }
  }

  func sentence(_ kind: InsightKind, _ metric: HealthMetric?, _ value: Amount, _ reference: Amount) -> String
  {
    let (own, other) = (quantity(value, metric), quantity(reference, metric))
    return switch kind {
    case .shortSleep:
      say(
        "You slept \(own) a night in the last week, short of \(other).",
        "En la última semana has dormido \(own) por noche, menos de \(other).")
    case .fallingWeek:
      say(
        "Your points fell from \(other) to \(own) in the last 7 days.",
        "Tus puntos han bajado de \(other) a \(own) en los últimos 7 días.")
    case .risingWeek:
      say(
        "Your points rose from \(other) to \(own) in the last 7 days.",
        "Tus puntos han subido de \(other) a \(own) en los últimos 7 días.")
    case .recordInReach:
      say(
        "With \(own) today, your record of \(other) is in reach.",
        "Con \(own) hoy, tienes cerca tu récord de \(other).")
    case .newRecord:
      say("A new record: \(own) today, up from \(other).", "Nuevo récord: \(own) hoy, frente a \(other).")
    case .streakAtRisk:
      say(
        "Be active today to keep your streak of \(own) days.",
        "Muévete hoy para mantener tu racha de \(own) días.")
    }
  }

  private func quantity(_ amount: Amount, _ metric: HealthMetric?) -> String {
    let count = grouped(amount.whole)
    let tenths = amount.whole / 100 % 10
    let kilometres = grouped(amount.whole / 1000) + (tenths == 0 ? "" : say(".", ",") + String(tenths))
    return switch metric {
    case nil: count
    case .steps: count + (amount.whole == 1 ? say(" step", " paso") : say(" steps", " pasos"))
    case .distance: kilometres + say(" km on foot", " km a pie")
    case .cycling: kilometres + say(" km by bike", " km en bici")
    case .energy: count + " kcal"
    case .exercise: count + say(" min of exercise", " min de ejercicio")
    case .stand: count + say(" min standing", " min de pie")
    case .meditation: count + say(" min of meditation", " min de meditación")
    case .water: count + say(" ml of water", " ml de agua")
    case .sleep: "\(amount.whole / 60) h" + (amount.whole % 60 == 0 ? "" : " \(amount.whole % 60) min")
    }
  }

  private func grouped(_ number: Int) -> String {
    number < 1000 ? String(number) : grouped(number / 1000) + say(",", ".") + (number % 1000).padded(to: 3)
  }

  private func say(_ english: String, _ spanish: String) -> String { language == .es ? spanish : english }
}

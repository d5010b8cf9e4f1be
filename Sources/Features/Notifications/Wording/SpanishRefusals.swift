import TallybookFeatureKit

extension Refusal {
  /// The same refusal with the Spanish message for its reason, or else for its code. If the original message
  /// names a field, so does the new message.
  var inSpanish: Refusal {
    let text = Self.spanishByReason[reason] ?? spanishByCode
    let field = message.prefixMatch(of: /Field '([^']+)'/).map { " (Campo '\($0.1)'.)" }
    return Refusal(code, reason: reason, message: text + (field ?? ""))
  }

  private var spanishByCode: String {
    switch code {
    case .tooLarge: "Los datos superan el límite permitido."
    case .invalid: "Los datos no son válidos."
    case .idReused: "Ese identificador ya se usó para otra petición. Envía esta con uno nuevo."
    case .notFound: "No se ha encontrado lo que buscas."
    case .forbidden: "No tienes permiso para hacer esto."
    case .conflict: "Esto no se puede hacer en este momento."
    case .unauthenticated: "Inicia sesión para continuar."
    case .rateLimited: "Demasiadas peticiones. Espera un momento."
    case .unavailable: "El servicio no está disponible. Vuelve a intentarlo más tarde."
    }
  }

  package static let spanishByReason = [
    "actor_required": "Esto lo tiene que hacer un usuario.",
    "already_answered": "Ya has respondido a esta pregunta, y la primera respuesta es la definitiva.",
    "already_awarded": "Los trofeos de este programa ya se han entregado.",
    "already_completed": "Esta tarea ya está terminada.",
    "already_drawn": "Este premio ya se ha sorteado.",
    "already_friends": "Esta persona ya está entre tus amistades.",
    "already_opened": "Esta pregunta ya se ha abierto.",
    "already_requested": "Ya le has enviado una solicitud de amistad.",
    "archived": "Esta tarea está archivada. Vuelve a abrirla primero.",
    "at_in_future": "La hora indicada está en el futuro. Revisa el reloj de tu dispositivo.",
    "bad_email": "Escribe una sola dirección de correo, como ada@example.org.",
    "bad_token": "El código o la sesión no existe, ya se ha usado o ha caducado.",
    "bad_url": "Solo se admiten enlaces http o https.",
    "bad_username": "El nombre de usuario debe tener de 3 a 32 letras, cifras, puntos o guiones.",
    "banned": "El equipo te ha expulsado.",
    "barred": "No puedes unirte a este grupo.",
    "blocked": "Hay un bloqueo entre esa persona y tú.",
    "challenge_closed": "Este reto es solo para las amistades de quien lo creó.",
    "choice_out_of_range": "Esa opción no está entre las de la pregunta.",
    "code_taken": "Otro programa ya tiene este código.",
    "date_in_future": "Esa fecha aún no ha llegado.",
    "dismissed": "Se ha retirado la admisión a este programa. Solo el equipo puede devolverla.",
    "door_locked": "El equipo ha cerrado la entrada a este programa.",
    "email_taken": "Esa dirección de correo ya está en uso.",
    "email_unverified": "Confirma primero tu dirección de correo, o restablece la contraseña.",
    "feed_closed": "No tienes permiso para hacer eso en este muro ahora mismo.",
    "health_hidden": "Esta persona no comparte contigo sus datos de salud.",
    "health_private": "Estos datos de salud son privados.",
    "hidden": "El equipo ha ocultado este contenido.",
    "holds_others_posts": "Solo el equipo puede eliminar un grupo con publicaciones de otras personas.",
    "id_taken": "Ese identificador ya se ha usado. Elige otro.",
    "id_token_used": "Este token de identidad ya se ha usado o ha caducado. Pide uno nuevo.",
    "identity_taken": "Esta identidad pertenece a otro usuario.",
    "is_guest": "Esa persona solo participa como invitada en un programa.",
    "last_admin": "La comunidad no puede quedarse sin administradores. Nombra antes a otro.",
    "last_login": "Es tu única forma de iniciar sesión. Crea antes una contraseña.",
    "login_too_old": "Para esto hace falta un inicio de sesión reciente. Vuelve a iniciar sesión.",
    "members_only": "Este programa no admite invitados. Inicia sesión.",
    "muted": "El equipo te ha silenciado. Por ahora no puedes escribir.",
    "no_break": "No estás en un descanso.",
    "no_entrants": "No hay nadie admitido en este programa que pueda ganar.",
    "no_request": "No hay ninguna solicitud de amistad pendiente con esa persona.",
    "not_a_member": "No participas en este reto.",
    "not_admitted": "Hace falta tener admisión a este programa.",
    "not_attending": "Solo pueden responder quienes asisten al programa.",
    "not_author": "Este contenido no es tuyo.",
    "not_blocked": "No has bloqueado a esa persona.",
    "not_closed": "Los resultados se verán cuando se cierre la pregunta.",
    "not_completed": "Esta tarea ya está abierta.",
    "not_favorite": "Esa persona no está entre tus favoritos.",
    "not_finished": "Solo se puede registrar un pomodoro que ya haya terminado.",
    "not_for_guests": "Como invitado solo puedes participar en tu programa.",
    "not_founder": "Solo quien fundó el grupo y el equipo pueden cambiarlo.",
    "not_friends": "Esa persona no está entre tus amistades.",
    "not_member": "No eres miembro de este grupo.",
    "not_open": "Esta pregunta no está abierta.",
    "not_running": "Ese pomodoro no estaba en marcha a esa hora.",
    "not_started": "Un pomodoro no puede empezar en el futuro.",
    "not_the_creator": "Solo quien creó el reto y el equipo pueden cambiarlo.",
    "not_yours": "Eso pertenece a otro usuario.",
    "others_joined": "Solo el equipo puede eliminar un reto al que se han unido otras personas.",
    "overlap": "Coincidiría con otro de tus pomodoros.",
    "own_answer": "Tu respuesta debe calificarla otra persona del equipo.",
    "period_closed": "De fechas anteriores solo puedes ver tu puesto y el de tus amistades.",
    "picture_in_use": "Esta imagen se está usando, y no se puede borrar.",
    "picture_quota": "No te queda espacio para más imágenes. Borra alguna.",
    "question_open": "Hay una pregunta abierta. Ciérrala primero.",
    "range_too_long": "El periodo puede tener 3660 días como máximo.",
    "rank_hidden": "Esta persona no comparte contigo su puesto.",
    "reversed_interval": "El final debe ser posterior al inicio.",
    "reversed_range": "El final del intervalo es anterior a su inicio.",
    "same_user": "Elige a otra persona.",
    "same_workout": "Ya tienes un entrenamiento de ese tipo a esa hora.",
    "show_cancelled": "Este programa se ha cancelado.",
    "show_over": "Este programa ya ha terminado.",
    "staff_cannot_answer": "El equipo ve las soluciones, así que no puede responder.",
    "start_in_future": "El entrenamiento no puede empezar dentro de más de un día.",
    "still_running": "Tu pomodoro sigue en marcha.",
    "text_too_long": "El texto es demasiado largo.",
    "too_late": "Se ha acabado el tiempo para responder.",
    "too_many_blocks": "Se ha alcanzado el número máximo de bloqueos.",
    "too_many_challenges": "Puedes estar en 1000 retos como máximo. Sal antes de alguno.",
    "too_many_friends": "Se ha alcanzado el número máximo de amistades.",
    "too_many_groups": "Puedes estar en 1000 grupos como máximo. Sal antes de alguno.",
    "too_many_own_challenges": "Puedes dirigir 1000 retos como máximo. Elimina o deja antes alguno.",
    "too_many_pomodoros": "Ya tienes demasiados pomodoros en esa hora.",
    "unknown_challenge": "Ese reto no existe.",
    "unknown_code": "Ningún programa tiene ese código.",
    "unknown_comment": "Ese comentario no existe.",
    "unknown_group": "Ese grupo no existe.",
    "unknown_interruption": "Ese pomodoro no tiene esa interrupción.",
    "unknown_picture": "Esa imagen no existe.",
    "unknown_place": "Ese lugar no existe.",
    "unknown_pomodoro": "No tienes ese pomodoro.",
    "unknown_post": "Esa publicación no existe.",
    "unknown_question": "Esa pregunta no existe.",
    "unknown_show": "Ese programa no existe.",
    "unknown_task": "No tienes esa tarea.",
    "unknown_user": "Ese usuario no existe.",
    "unknown_workout": "No tienes ese entrenamiento.",
    "username_not_allowed": "Ese nombre contiene una palabra que no está permitida.",
    "username_taken": "Ese nombre de usuario ya está en uso, o se parece demasiado a otro. Elige otro.",
    "wrong_account": "Inicia sesión en la cuenta que pidió esta dirección, o indica su contraseña.",
    "wrong_login": "El usuario o la contraseña no son correctos.",
    "wrong_password": "Esa no es tu contraseña actual.",
  ]
}

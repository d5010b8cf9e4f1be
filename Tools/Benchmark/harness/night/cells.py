"""Commands as lines of tab-separated cells, which the peers read."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from ..disk import write_lines
from ..measure import Json

# The fields of each command, in the order that the peers read them.
FIELDS = {
    "user.register": ("user", "username"),
    "show.schedule": ("show", "title", "starts", "ends"),
    "show.admit": ("show", "user"),
    "post.publish": ("feed", "text"),
    "question.add": ("question", "show", "choices", "correct", "seconds"),
    "question.open": ("question",),
    "question.close": ("question",),
    "quiz.answer": ("question", "choice"),
    "workout.log": ("kind", "start", "minutes", "meters", "kcal"),
    "task.add": ("task", "title"),
    "pomodoro.start": ("task", "minutes"),
    "pomodoro.interrupt": ("kind", "note"),
}


def cell(command: Json, field: str) -> str:
    if field not in command:
        return ""
    value = command[field]
    match field:
        case "at" | "start" | "starts" | "ends":
            return str(round(datetime.fromisoformat(value).timestamp() * 1000))
        case "choices":
            return str(len(value))
        case "correct":
            [choice] = value
            return str(choice)
    return str(value)


def write_tab_separated(path: Path, commands: Iterable[Json]) -> Path:
    """No text may hold a tab or a line break."""

    def line(command: Json) -> str:
        fields = ("id", "command", "actor", "at", *FIELDS[command["command"]])
        return "\t".join(cell(command, field) for field in fields) + "\n"

    return write_lines(path, map(line, commands))

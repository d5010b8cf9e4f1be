"""The verbs and options of `tally` and `tally-server`, as their help shows them."""

import re
from dataclasses import dataclass

from . import facts
from .build import Build

# These verbs take the name of a message or a projection, and have no subcommands.
OPEN_ENDED = ("do", "query", "help", "schema", "rebuild")


@dataclass(frozen=True)
class Option:
    name: str
    value: str
    summary: str


@dataclass(frozen=True)
class Usage:
    """A program, or a verb of one."""

    name: str
    operands: str
    summary: str
    options: list[Option]
    words: list[str]
    """What the first operand may be."""


def options(page: str) -> list[Option]:
    """A summary follows two spaces or a line break, and goes on in lines that are indented further."""
    entries = re.findall(r"^  (--\S+) ?(\S*)\s+(.*(?:\n   .*)*)", page, re.MULTILINE)
    return [Option(name, value, " ".join(summary.split())) for name, value, summary in entries]


def usages(build: Build) -> list[Usage]:
    def suggested(*words: str) -> list[str]:
        return build.tally("completions", "suggest", "--", *words, "").split()

    overview, server = build.tally("help"), build.server_help()
    shared = options(overview)
    found = [Usage("tally", "VERB", "These options go with every verb.", shared, [])]
    for verb in re.findall(r"^  (\S+)", overview.split("Verbs:\n")[1].split("\n\n")[0], re.MULTILINE):
        page = build.tally(verb, "--help")
        usage, summary, *_ = page.split("\n\n")
        operands = usage.removeprefix(f"Usage: tally {verb}").strip()
        own = [option for option in options(page) if option not in shared]
        words = suggested(verb) if operands and verb not in OPEN_ENDED else []
        found.append(Usage(f"tally {verb}", operands, " ".join(summary.split()), own, words))
    return [*found, Usage("tally-server", "", server.partition("\n")[0], options(server), [])]


def surface(found: list[Usage]) -> facts.Surface:
    surface = facts.empty()
    for usage in found:
        surface[usage.name] |= {f"takes {word}" for word in usage.words}
        for option in usage.options:
            surface[f"{usage.name} {option.name}"].add("has a value" if option.value else "is a switch")
    return surface

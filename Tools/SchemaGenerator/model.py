"""The parsed form of the schemas."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

Role = Literal["commands", "queries", "events", "types"]


@dataclass(frozen=True)
class Value:
    """A field's type: its Swift name, the expression for its shape, and the declarations that it uses."""

    swift: str
    shape: str
    uses: tuple[Declaration, ...] = ()


@dataclass
class Field:
    number: int
    name: str
    summary: str
    value: Value
    traits: list[str]
    default: object | None
    unlabeled: bool

    @property
    def always_present(self) -> bool:
        return "required" in self.traits and "nullable" not in self.traits

    @property
    def is_personal(self) -> bool:
        return "personal" in self.traits or "secret" in self.traits


@dataclass(eq=False)
class Declaration:
    """A Swift type that a schema with a title stands for."""

    title: str
    summary: str
    feature: str


@dataclass(eq=False)
class Identifier(Declaration):
    pass


@dataclass(eq=False)
class FormattedText(Declaration):
    """Text that a hand-written Swift type reads."""

    examples: list[str]


@dataclass(eq=False)
class Choice(Declaration):
    cases: list[str]


@dataclass(eq=False)
class Record(Declaration):
    name: str
    fields: list[Field]
    # Set for a command, a query or an event; other records are their parts and their results.
    role: Role = "types"
    version: int = 1
    result: Value | None = None
    is_input: bool = False


@dataclass
class Feature:
    name: str
    # The types, keyed by the folder of the file that declares them.
    declarations: dict[Role, list[Declaration]] = field(default_factory=dict)

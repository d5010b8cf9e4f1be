"""Markdown tables of figures."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def add(self, *cells: str | float) -> None:
        """Adds a row. Numbers are rounded to whole ones and grouped in thousands."""
        self.rows.append([cell if isinstance(cell, str) else f"{cell:,.0f}" for cell in cells])

    def markdown(self) -> str:
        widths = [max(3, *map(len, cells)) for cells in zip(self.columns, *self.rows, strict=True)]
        words = [
            any(cell[:1].isalpha() or cell[:1] == "`" for cell in cells)
            for cells in zip(*self.rows, strict=True)
        ]
        aligns = [str.ljust if left else str.rjust for left in words or [False] * len(widths)]
        rule = [align(":", width, "-") for align, width in zip(aligns, widths, strict=True)]
        lines = [
            "| "
            + " | ".join(align(cell, width) for align, cell, width in zip(aligns, row, widths, strict=True))
            + " |\n"
            for row in (self.columns, rule, *self.rows)
        ]
        return f"{self.title}\n\n{''.join(lines)}"


@dataclass(frozen=True)
class Goal:
    """A figure, and the bound that it should keep."""

    work: str
    figure: float
    relation: Literal["at least", "over", "at most", "under"]
    bound: float
    unit: str

    @property
    def reached(self) -> bool:
        holds = {"at least": operator.ge, "over": operator.gt, "at most": operator.le, "under": operator.lt}
        return bool(holds[self.relation](self.figure, self.bound))


def summary(goals: Iterable[Goal]) -> Table:
    table = Table("Each figure beside its target:", ["Work", "Figure", "Target", "Reached"])
    for goal in goals:
        figure = f"{goal.figure:,.{2 if goal.figure < 20 else 0}f} {goal.unit}"
        table.add(goal.work, figure, f"{goal.relation} {goal.bound:.3g}", "yes" if goal.reached else "no")
    return table

"""The benchmark of nodes, at a tiny size on the debug build. No time is judged."""

import contextlib
import io
import unittest
from dataclasses import replace

from ..benchmarks import nodes
from ..disk import scratch_folder
from ..night.workload import Night
from ..table import Table
from .test_benchmarks import TINY


class NodeTests(unittest.TestCase):
    def test_it_gives_rates_and_lags(self) -> None:
        with scratch_folder() as scratch, contextlib.redirect_stderr(io.StringIO()):
            found = list(nodes.run(replace(TINY, commands=120), scratch))
        shapes = [[len(row) for row in each.rows] for each in found if isinstance(each, Table)]
        self.assertEqual(shapes, [[5], [5, 5]])

    def test_the_shares_are_even_and_hold_each_line_once(self) -> None:
        lines = list(Night(20, 3000).play())
        parts = nodes.shares(lines, 3)
        self.assertEqual(sorted(line for part in parts for line in part), sorted(lines))
        self.assertLess(max(map(len, parts)) - min(map(len, parts)), 30)

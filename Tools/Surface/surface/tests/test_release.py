"""The debug build is compatible with the record, and its manual builds cleanly."""

import unittest

from .. import checks
from ..build import Build


class ReleaseTests(unittest.TestCase):
    def test_every_check_passes(self) -> None:
        build = Build()
        for check in checks.ALL:
            with self.subTest(check.__name__):
                faults = list(check(build))
                self.assertFalse(len(faults), "\n" + "\n".join(faults))

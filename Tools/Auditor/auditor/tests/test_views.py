"""`tally audit replay` names a damaged row of the views, and `tally rebuild` mends it."""

import json

from ..encoding import text_key
from .damage import table
from .stores import StoreTest

TABLE = "accounts.usernames"


def unpacked(block):
    """The rows of a block whose lengths are all below 128."""
    rows, key, rest = {}, b"", block[:-4]
    while rest:
        shared, suffix, size = rest[:3]
        key = key[:shared] + rest[3 : 3 + suffix]
        rows[key], rest = rest[3 + suffix : 3 + suffix + size], rest[3 + suffix + size :]
    return rows


def packed(rows):
    block, before = b"", b""
    for key, value in sorted(rows.items()):
        shared = max(n for n in range(len(key) + 1) if before.startswith(key[:n]))
        block += bytes([shared, len(key) - shared, len(value)]) + key[shared:] + value
        before = key
    return block


class Views(StoreTest):
    def assert_named_and_mended(self, key, row):
        for rebuilt in ([], ["accounts"]):
            store = self.copy()
            with table(store, TABLE, "views/current") as blocks:
                [last] = blocks
                before = unpacked(blocks[last])
                rows = {name: value for name, value in (before | {text_key(key): row}).items() if value}
                blocks[last] = packed(rows) + blocks[last][-4:]

            self.assert_fails(store.tally("audit", "replay"), f"'accounts'.*{TABLE}.*{key}")
            differences = json.loads(store.tally("audit", "replay", "--json").output)["differences"]
            self.assertEqual([(each["projection"], each["key"]) for each in differences], [("accounts", key)])

            store.output("rebuild", *rebuilt)
            self.assert_passes(store.tally("audit", "replay"))
            with table(store, TABLE, "views/current") as blocks:
                self.assertEqual([unpacked(blocks[each]) for each in blocks], [before])

    def test_a_changed_row(self):
        self.assert_named_and_mended("fan_ada", b"cbob")

    def test_a_missing_row(self):
        self.assert_named_and_mended("fan_bob", None)

    def test_an_extra_row(self):
        self.assert_named_and_mended("fan_abe", b"cabe")

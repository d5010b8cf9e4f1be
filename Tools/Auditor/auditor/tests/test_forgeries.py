"""A row that was changed and given a new checksum stops each verb that would rely on it."""

import shutil

import cbor2

from ..encoding import number_key, text_key
from .damage import read_slot, rehash, slot, table, value_of, write_slot
from .stores import EVENTS, StoreTest


class LastEvent(StoreTest):
    """Only the head covers the last event, since no tree row includes it yet."""

    def setUp(self):
        self.store = self.copy()
        with value_of(self.store, "events", EVENTS) as record:
            record[4] = "bob"

    def assert_stops(self, *call):
        run = self.store.tally(*call)
        self.assert_fails(run, f"positions 17 to {EVENTS}: .* Restore a backup")
        return run

    def test_as_of(self):
        for position in (17, EVENTS):
            self.assertEqual(self.assert_stops("query", "users", "--as-of", position).output, "")
        self.assert_passes(self.store.tally("query", "users", "--as-of", 16))

    def test_log_lists_only_what_the_tree_vouches_for(self):
        self.assertEqual(len(self.assert_stops("log", "--json").output.splitlines()), 16)
        self.assertEqual(self.assert_stops("log", "--from", EVENTS).output, "")

    def test_prove(self):
        checkpoint = self.checkpoint(self.sound)
        for options in ([], ["--checkpoint", checkpoint]):
            self.assertEqual(self.assert_stops("audit", "prove", EVENTS, *options).output, "")


class Verify(StoreTest):
    def test_a_key_under_another_name(self):
        store = self.copy()
        write_slot(store, 2, slot(b"K", b"eve", read_slot(store, 2)[66:98]))
        self.assert_both_fail(store, "slot 2", "Key 2 names another user .* Restore a backup")

    def test_an_extra_row_of_the_tree(self):
        store = self.copy()
        with table(store, "tree") as tree:
            tree[number_key(8) + number_key(3)] = cbor2.dumps(bytes(32))
        self.assert_both_fail(store, "tree", "a row that belongs to no subtree. Restore a backup")

    def test_another_time_in_the_head(self):
        for shift in (-1, 1):
            store = self.copy()
            with value_of(store, "meta", text_key("head")) as head:
                head[4] += shift
            self.assert_both_fail(store, "head", "do not end as the log's head says. Restore a backup")

    def test_a_setback_of_the_clock_that_never_was(self):
        store = self.copy()
        with value_of(store, "meta", text_key("head")) as head:
            head[5] = 3
        self.assert_both_fail(store, "goes back at event 3", "do not end as the log's head says")

    def test_a_setback_of_the_clock_that_the_head_names(self):
        store = self.copy()
        with value_of(store, "events", 5) as record:
            record[2] -= 600_000
        rehash(store)
        with value_of(store, "meta", text_key("head")) as head:
            head[5] = 5
        self.assert_passes(store.audit())


class Receipts(StoreTest):
    def setUp(self):
        self.store = self.copy()
        with value_of(self.store, "receipts", 1) as record:
            record[10][3] = "another"

    def test_a_rebuild_leaves_the_views_as_they_are(self):
        live = (self.store.path / "views" / "current").readlink()
        for projections in ([], ["roster"]):
            self.assert_fails(
                self.store.tally("rebuild", *projections), "receipts 1 to 2: .* Restore a backup"
            )
        self.assertEqual((self.store.path / "views" / "current").readlink(), live)

    def test_lost_views_are_not_folded_from_them(self):
        shutil.rmtree(self.store.path / "views")
        self.assert_fails(self.store.tally("query", "users"), "receipts 1 to 2: .* Restore a backup")

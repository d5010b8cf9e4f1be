"""Each kind of damage makes both auditors fail and say where."""

import random
import re
import shutil

from ..encoding import number_key, text_key
from .damage import changed, checked, read_slot, slot, table, value_of, write_slot
from .stores import EVENTS, RECEIPTS, SLOTS, StoreTest, task

TREE_ROW = number_key(16) + number_key(4)
PLACES = re.compile(r"\b(?:events?|events: row|positions?) (\d+)(?: to (\d+))?")


class Events(StoreTest):
    def assert_names(self, run, position):
        """The message names the position, or a range around it that one tree row covers."""
        self.assertEqual(run.status, 3, run)
        ranges = [range(int(first), int(last or first) + 1) for first, last in PLACES.findall(run.errors)]
        self.assertTrue(any(position in each and len(each) <= 16 for each in ranges), (position, run))

    def assert_caught(self, store, position):
        self.assert_names(store.audit(), position)
        self.assert_names(store.tally("audit", "verify"), position)

        live = (store.path / "views" / "current").readlink()
        self.assertEqual(store.tally("rebuild").status, 3)
        self.assertEqual((store.path / "views" / "current").readlink(), live)
        # Without views to compare with, only the log itself can stop the fold.
        shutil.rmtree(store.path / "views")
        self.assertEqual(store.tally("rebuild").status, 3)
        self.assertEqual(store.tally("query", "friends", "--user", "ada").status, 3)

    def test_a_changed_byte_in_any_record(self):
        chance = random.Random(1)
        for position in range(1, EVENTS + 1):
            with self.subTest(position=position):
                store = self.copy()
                with table(store, "events") as events:
                    events[position] = changed(events[position], chance)
                self.assert_both_fail(store, rf"event {position} .* checksum", rf"position {position}\b")
                self.assert_caught(store, position)

    def test_a_changed_byte_under_a_new_checksum(self):
        chance = random.Random(2)
        for position in range(1, EVENTS + 1):
            with self.subTest(position=position):
                store = self.copy()
                with table(store, "events") as events:
                    events[position] = checked(changed(events[position][8:], chance))
                self.assert_caught(store, position)

    def test_a_change_that_leaves_a_well_formed_record(self):
        for position in (4, 18, EVENTS):
            with self.subTest(position=position):
                store = self.copy()
                with value_of(store, "events", position) as record:
                    record[4] = "bob"
                self.assert_caught(store, position)

    def test_a_dropped_record(self):
        for position in (1, 8, 16, EVENTS):
            with self.subTest(position=position):
                store = self.copy()
                with table(store, "events") as events:
                    del events[position]
                self.assert_caught(store, position)

    def test_two_swapped_records(self):
        for first, second in ((1, 2), (8, 9), (12, 19), (20, 21)):
            with self.subTest(first=first):
                store = self.copy()
                with table(store, "events") as events:
                    events[first], events[second] = events[second], events[first]
                self.assert_caught(store, first)

    def test_a_record_past_the_head(self):
        store = self.copy()
        with table(store, "events") as events:
            events[EVENTS + 1] = events[EVENTS]
        self.assert_both_fail(store, "events: it has 22 rows, and the head counts 21", "position 22")


class Receipts(StoreTest):
    def test_a_changed_byte(self):
        chance = random.Random(3)
        for number in range(1, RECEIPTS + 1):
            store = self.copy()
            with table(store, "receipts") as receipts:
                receipts[number] = changed(receipts[number], chance)
            self.assert_both_fail(store, f"receipts: row {number} ", rf"receipt {number}\b")

    def test_a_changed_id_under_a_new_checksum(self):
        store = self.copy()
        with value_of(store, "receipts", 1) as record:
            record[10][3] = "another"
        self.assert_both_fail(store, "receipts: the chain over rows 1 to 2", "receipts 1 to 2")

    def test_a_dropped_one(self):
        store = self.copy()
        with table(store, "receipts") as receipts:
            del receipts[2]
        self.assert_both_fail(store, "receipts: row 2 is missing", "receipt 2")


class TreeAndHead(StoreTest):
    def test_a_changed_row_at_any_height(self):
        grown, chance = self.copy(), random.Random(4)
        grown.send(task(number) for number in range(100, 150))
        for last, height in ((16, 4), (48, 4), (32, 5), (64, 5), (64, 6)):
            with self.subTest(last=last, height=height):
                store, key = self.copy(grown), number_key(last) + number_key(height)
                with table(store, "tree") as tree:
                    tree[key] = changed(tree[key], chance, start=2)
                span = f"{last - 2**height + 1} to {last}"
                self.assert_both_fail(store, f"the row for events {span} is not", f"positions {span}")

    def test_a_dropped_row(self):
        store = self.copy()
        with table(store, "tree") as tree:
            del tree[TREE_ROW]
        self.assert_both_fail(store, "the row for events 1 to 16 is missing", "positions 1 to 16")

    def test_a_changed_byte_in_any_row_of_meta(self):
        chance = random.Random(5)
        for name in ("format", "store", "types", "head"):
            with self.subTest(name=name):
                store = self.copy()
                with table(store, "meta") as meta:
                    meta[text_key(name)] = changed(meta[text_key(name)], chance)
                self.assert_both_fail(store, f"meta: the row '{name}'", name)

    def test_another_root(self):
        store = self.copy()
        with value_of(store, "meta", text_key("head")) as head:
            head[1][2] = bytes(32)
        self.assert_both_fail(store, "head: its root", "head|root")


class Keys(StoreTest):
    def test_a_changed_byte_in_any_slot(self):
        chance = random.Random(6)
        for number in [*range(SLOTS)] * 3:
            with self.subTest(slot=number):
                store = self.copy()
                write_slot(store, number, changed(read_slot(store, number), chance))
                self.assert_both_fail(store, f"keys: slot {number},", f"Slot {number} ")

    def test_a_tombstone_without_an_erasure(self):
        store = self.copy()
        write_slot(store, 2, slot(b"X", b"bob"))
        self.assert_both_fail(store, "slot 2, of 'bob' .* tombstone", r"(?i)(slot|key) 2\b|bob")

    def test_a_file_cut_short(self):
        store = self.copy()
        (store.path / "keys").write_bytes(read_slot(store, 0) + read_slot(store, 1))
        self.assert_both_fail(store, "slot 2, of 'bob' .* is missing", "Slot 2 ")

    def test_the_keys_of_another_store(self):
        store = self.copy()
        write_slot(store, 0, read_slot(self.new_store(), 0))
        self.assert_both_fail(store, "slot 0, the header, has the name", "keys")

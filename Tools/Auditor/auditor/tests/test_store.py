"""Sound stores pass, and the rules that no hash enforces are checked too."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from ..encoding import number_key, text_key
from ..log import ROWS_IN_A_TRANSACTION
from .damage import checked, read_slot, rehash, slot, table, value_of, write_slot
from .stores import EVENTS, ROOT, Store, StoreTest, command, register, task


def launch(*arguments, cwd=None):
    return subprocess.run([ROOT / "Tools" / "audit", *arguments], cwd=cwd, capture_output=True, text=True)


class SoundStores(StoreTest):
    def assert_agree(self, store):
        run = store.audit()
        self.assert_passes(run)
        checkpoint = json.loads(store.output("audit", "checkpoint"))
        self.assertIn(f"position {checkpoint['position']}.\nroot: {checkpoint['root']}\n", run.output)

    def test_both_find_the_same_root(self):
        self.assert_agree(self.new_store())
        self.assert_agree(self.sound)

    def test_the_demo(self):
        store = Store(self.new_path())
        store.output("init", "--demo")
        self.assert_agree(store)

    def test_a_log_longer_than_one_read(self):
        store = self.copy()
        store.send(task(number) for number in range(100, 100 + ROWS_IN_A_TRANSACTION))
        self.assert_agree(store)

    def test_a_backup_and_its_restores(self):
        backup = Store(self.new_path())
        self.sound.output("backup", backup.path)
        self.assert_passes(backup.audit())
        for options in ([], ["--to", 2], ["--to", 10], ["--erasures", self.file("bob\nstranger\n")]):
            restored = Store(self.new_path())
            restored.output("restore", backup.path, *options)
            self.assert_agree(restored)

    def test_a_backup_that_an_erasure_has_reached(self):
        store, backup = self.copy(), Store(self.new_path())
        store.send([register("zed")])
        store.output("backup", backup.path)
        store.send([command("user.erase", user="zed")])
        store.output("purge")
        self.assertIn(b"X\3zed", (backup.path / "keys").read_bytes())
        self.assert_agree(backup)
        for lost in ("erasures", "backup"):
            harmed = self.copy(backup)
            (harmed.path / lost).unlink()
            self.assert_both_fail(harmed, "is a tombstone, and no event erases", "holds no such erasure")

    def test_beside_a_writer_who_registers_and_erases(self):
        store = self.copy()

        def write():
            for number in range(15):
                store.send([register(f"u{number}"), command("user.erase", user=f"u{number}")])

        with ThreadPoolExecutor(1) as pool:
            writer = pool.submit(write)
            statuses = {launch("store", store.path).returncode}
            while not writer.done():
                statuses.add(launch("store", store.path).returncode)
            writer.result()
        self.assertEqual(statuses, {0})

    def test_it_writes_nothing(self):
        store = self.copy()
        (store.path / "log" / "lock.mdb").unlink()

        def files():
            return {path: path.read_bytes() for path in store.path.rglob("*") if path.is_file()}

        before = files()
        self.assertEqual(launch("store", store.path.name, cwd=store.path.parent).returncode, 0)
        self.assertEqual(files(), before)

    def test_what_a_crash_leaves_in_the_keys_is_no_fault(self):
        store = self.copy()
        write_slot(store, 3, slot(b"K", b"cy", b"k" * 32))
        write_slot(store, 4, b"half a slot")
        self.assert_fails(store.audit(), "the key of 'cy' has outlived", status=0)


class Rules(StoreTest):
    def test_records_that_break_a_rule_under_sound_hashes(self):
        for position, change, message in (
            (5, lambda record: record.update({1: 6}), "says that its position is 6"),
            (5, lambda record: record.update({2: record[2] - 60_000}), "was recorded before event 4"),
            (5, lambda record: record.update({3: record[2]}), "repeats when it was recorded"),
            (5, lambda record: record.update({4: True}), "has a value of the wrong form at key 4"),
            (5, lambda record: record.update({11: 0}), "has a key 11"),
            (5, lambda record: record.pop(5), "lacks key 5"),
            (5, lambda record: record[7].update({1: 2**70}), "is not CBOR .* no tags"),
            (5, lambda record: record[10].pop(4), "lacks key 4 of its receipt"),
            (6, lambda record: record.pop(8), "has only one of its sealed fields"),
            (6, lambda record: record.update({8: [4]}), "uses slot 4"),
            (9, lambda record: record[10].update({1: 1}), "gives 1 as the number .*, not 2"),
            (3, lambda record: record[7].update({1: "ada"}), "registers 'ada' a second time"),
            (11, lambda record: record[7].update({1: "di"}), "erases 'di', who never registered"),
            (EVENTS, lambda record: record.pop(10), "is the last, and does not end a command"),
        ):
            with self.subTest(message):
                store = self.copy()
                with value_of(store, "events", position) as record:
                    change(record)
                rehash(store)
                self.assert_fails(store.audit(), f"event {position} {message}")

    def test_bytes_after_a_record(self):
        store = self.copy()
        with table(store, "events") as events:
            events[5] = checked(events[5][8:] + b"\0")
        rehash(store)
        self.assert_fails(store.audit(), "event 5 has bytes after its value")

    def test_a_receipt_out_of_place(self):
        for position, message in ((22, "past the head"), (4, "row before it"), (8, "not end a command")):
            store = self.copy()
            with value_of(store, "receipts", 2) as record:
                record[1] = position
            self.assert_fails(store.audit(), f"row 2 follows event {position}, .*{message}")

    def test_summaries_that_the_records_do_not_bear_out(self):
        for name, key, message in (
            ("head", 4, "head: its time is 7"),
            ("types", "task.added", "has 7 for 'task.added', and the events have 1"),
            ("types", "unheard.of", "has 7 for 'unheard.of', and the events have none"),
        ):
            store = self.copy()
            with value_of(store, "meta", text_key(name)) as value:
                value[key] = 7
            self.assert_fails(store.audit(), message)

    def test_a_row_of_the_tree_that_belongs_to_no_events(self):
        store = self.copy()
        with table(store, "tree") as tree:
            tree[number_key(32) + number_key(4)] = tree[number_key(16) + number_key(4)]
        self.assert_fails(store.audit(), "tree: it has 2 rows, of which 21 events make 1")

    def test_a_key_under_another_name(self):
        store = self.copy()
        write_slot(store, 2, slot(b"K", b"eve", read_slot(store, 2)[66:98]))
        self.assert_fails(store.audit(), "slot 2, .* has the name 'eve', not 'bob'")


class Files(StoreTest):
    def test_a_missing_store(self):
        self.assert_fails(Store(self.new_path()).audit(), "is not a store")

    def test_missing_keys(self):
        store = self.copy()
        (store.path / "keys").unlink()
        self.assert_fails(store.audit(), "keys: slot 0, the header, is missing")

    def test_a_data_file_cut_short(self):
        for size in (0, 100, 3 * 4096):
            store = self.copy()
            os.truncate(store.path / "log" / "data.mdb", size)
            self.assert_fails(store.audit(), "^audit: log: ")

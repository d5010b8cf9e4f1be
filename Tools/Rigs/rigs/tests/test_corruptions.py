"""The kinds of damage that are hardest to notice, which a brief round of the rig may miss."""

import fcntl
import shutil
import struct
from random import Random

from .. import corruptions
from ..corruptions import PAGE
from ..workload import verb
from .fixtures import StoreTest

FREE_ROOT, CATALOG_ROOT, LAST_PAGE, COMMIT = 80, 128, 136, 144


def read(path, offset, form="Q"):
    return struct.unpack_from(form, path.read_bytes(), offset)[0]


def put(path, offset, number):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(struct.pack("Q", number))


def newest_meta_page(path):
    return max(0, PAGE, key=lambda start: read(path, start + COMMIT))


def take_back_last_commit(path):
    """LMDB then takes the other header page, and finds nothing amiss."""
    place = newest_meta_page(path) + COMMIT
    put(path, place, read(path, place) - 2)


class Log(StoreTest):
    def setUp(self):
        super().setUp()
        self.log = self.tally.store / "log/data.mdb"

    def test_a_lost_commit_stops_a_store_that_has_no_views(self):
        shutil.rmtree(self.tally.store / "views")
        take_back_last_commit(self.log)
        for words in ("audit verify", "log", "do tick", "backup copy"):
            self.assert_fails(words, "has lost commands: .* had reached 4 .* Restore a backup, or delete")

    def test_a_lost_commit_stops_a_restore(self):
        self.play(verb("backup backup"))
        take_back_last_commit(self.tally.root / "backup/log/data.mdb")
        self.assert_fails("restore backup --store new", "has lost commands")

    def test_a_restore_learns_of_erasures_from_the_log_or_the_keys(self):
        self.play(verb("backup backup"))
        shutil.copytree(self.tally.root / "backup", self.tally.root / "unreached")
        self.play(self.workload.commands(0, erasing=True))
        for corrupted in (["keys"], ["log/data.mdb"], ["keys", "log/data.mdb"]):
            with self.subTest(corrupted), self.tally.in_new_folder(copying=True) as copy:
                for name in corrupted:
                    (copy.store / name).write_bytes((copy.store / name).read_bytes()[:200])
                run = copy.run("restore", "unreached", "--store", "new")
                if len(corrupted) == 2:
                    self.assertRegex(run.errors, "neither the log nor the keys .* --no-erasures")
                    self.assertFalse((copy.root / "new").exists())
                else:
                    self.assertEqual(copy.done("audit", "erasures", "--store", "new").output, "u0\n")

    def test_a_page_in_use_that_is_listed_as_free(self):
        meta = newest_meta_page(self.log)
        page = read(self.log, meta + FREE_ROOT) * PAGE
        # A node has 8 bytes of header, a key of 8, and then the length of its list.
        first_listed = page + read(self.log, page + 16, "H") + 24
        put(self.log, first_listed, read(self.log, meta + CATALOG_ROOT))
        self.assert_fails("audit verify", "is used twice. Restore a backup")
        self.tally.done("restore", "tally.store", "--store", "new")
        self.tally.done("audit", "verify", "--store", "new")

    def test_a_last_page_that_is_too_early(self):
        place = newest_meta_page(self.log) + LAST_PAGE
        put(self.log, place, read(self.log, place) - 1)
        self.assert_fails("audit verify", "that it does not have. Restore a backup")

    def test_a_file_that_is_cut_short(self):
        content = self.log.read_bytes()
        for size in (len(content) // 2, 2 * PAGE, 100, 0):
            self.log.write_bytes(content[:size])
            self.assert_fails("query users", r"data\.mdb is damaged: .* Restore a backup")

    def test_a_key_that_is_no_number(self):
        """The last event's key claims a byte more, so the keys stay in order."""
        content = self.log.read_bytes()
        self.log.write_bytes(content.replace(b"\2\0\x81\4", b"\2\0\x82\4"))
        self.assert_fails("audit verify", "a key is unsound, .* Restore a backup")
        self.assert_fails("log", "position 4: .* Restore a backup")

    def test_a_blank_page_stops_a_restore_before_it_is_read(self):
        self.play(self.workload.commands(60), verb("backup backup"))
        log = self.tally.root / "backup/log/data.mdb"
        content = bytearray(log.read_bytes())
        page = content.rindex(b"\2\0\x81\x28") // PAGE
        content[page * PAGE : (page + 1) * PAGE] = bytes(PAGE)
        log.write_bytes(content)
        self.assert_fails("restore backup --store new", f"page {page} is unsound. Restore a backup")

    def test_a_newer_format(self):
        corruptions.raise_format(self.log, Random(0))
        self.assert_fails("audit verify", "has format 2, .* Use a newer build")


class OtherFiles(StoreTest):
    def test_views_that_are_cut_short_are_folded_again(self):
        views = self.tally.store / "views/current/data.mdb"
        views.write_bytes(views.read_bytes()[: 3 * PAGE])
        self.assertIn("folded again", self.tally.done("query", "users").errors)
        self.oracle.check(self.tally)

    def test_views_that_have_lost_their_position_are_not_folded_into_twice(self):
        views = self.tally.store / "views/current/data.mdb"
        views.write_bytes(views.read_bytes().replace(b"mark\0", b"marj\0"))
        self.oracle.check(self.tally)

    def test_a_damaged_tombstone_hides_no_erasure(self):
        # With this lock the purge stays pending, and leaves the snapshot from before the erasure.
        fcntl.flock(self.enterContext((self.tally.store / "locks/purge").open("w")), fcntl.LOCK_EX)
        self.play(verb("snapshot create"), self.workload.commands(0, erasing=True))
        corruptions.flip(self.tally.store / "keys", 128 + 100, 0)
        self.assertEqual(self.tally.done("audit", "erasures").output, "u0\n")
        self.assert_fails("query users --as-of 4", "lack the tombstone")

    def test_damaged_cursors_fail_an_audit_but_not_a_backup(self):
        (self.tally.store / "cursors").write_bytes(bytes(40))
        self.assert_fails("audit verify", "cursors fails its checksum")
        self.tally.done("backup", "copy")

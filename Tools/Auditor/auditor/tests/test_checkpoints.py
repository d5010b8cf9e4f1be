"""A checkpoint exposes a log that was rewritten consistently."""

import shutil

from .damage import rehash, value_of
from .stores import StoreTest, task


class Checkpoints(StoreTest):
    def assert_both_pass(self, store, *options):
        self.assert_passes(store.audit(*options))
        self.assert_passes(store.tally("audit", "verify", *options))

    def test_a_log_extends_each_of_its_checkpoints(self):
        store = self.new_store()
        checkpoints = [self.checkpoint(store)]
        store.output("do", "user.register", "--user", "ada", "--username", "ada")
        for numbers in (range(0), range(15), range(15, 20)):
            store.send(map(task, numbers))
            checkpoints.append(self.checkpoint(store))
        for checkpoint in checkpoints:
            self.assert_both_pass(store, "--checkpoint", checkpoint)

    def test_a_log_cut_back(self):
        later, older = self.copy(), self.copy()
        later.send([task(100), task(101)])
        self.assert_both_pass(older)
        ours = "checkpoint: it is at 23, and the log ends at 21"
        self.assert_both_fail(older, ours, r"21\b.*\b23|23\b.*\b21", "--checkpoint", self.checkpoint(later))

    def test_a_log_cut_back_and_grown_again(self):
        later, other = self.copy(), self.copy()
        later.send([task(100)])
        other.send([task(200), task(201)])
        ours = "checkpoint: the log has another root at position 22"
        self.assert_both_fail(other, ours, r"\b22\b", "--checkpoint", self.checkpoint(later))

    def test_a_record_changed_with_all_its_hashes(self):
        store = self.copy()
        with value_of(store, "events", 4) as record:
            record[4] = "bob"
        rehash(store)
        shutil.rmtree(store.path / "views")
        self.assert_both_pass(store)
        ours = "checkpoint: the log has another root at position 21"
        self.assert_both_fail(store, ours, r"\b21\b", "--checkpoint", self.checkpoint(self.sound))

    def test_a_checkpoint_of_another_store(self):
        checkpoint = self.checkpoint(self.new_store())
        self.assert_both_fail(self.sound, "it is of the store", "store", "--checkpoint", checkpoint)

    def test_a_file_that_is_no_checkpoint_is_a_wrong_call(self):
        for text in ("", "[]", "{}", "[" * 100_000, '{"store":"s","position":true,"root":"00"}'):
            self.assert_fails(self.sound.audit("--checkpoint", self.file(text)), "is not what", status=2)
        proof = self.file(self.sound.output("audit", "prove", 3))
        self.assert_fails(self.sound.audit("--checkpoint", proof), "it is a proof", status=2)
        self.assert_fails(self.sound.audit("--checkpoint", self.new_path()), "cannot read", status=2)

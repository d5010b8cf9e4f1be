"""Stores on real machines: users, containers, mounts and limits. A test skips if it lacks the privileges."""

import fcntl
import os
import shutil
import signal
import struct
import subprocess
import uuid
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import lmdb

from ..tally import TIMEOUT, finish, until
from ..workload import PROBE
from .fixtures import StoreTest

MIB = 1 << 20
OWNER = 4242
CONTAINER = ("unshare", "--pid", "--fork", "--kill-child", "--mount-proc")


def register(user):
    return {"command": "user.register", "user": user, "username": user}


class MachineTest(StoreTest):
    def under(self, *command):
        return replace(self.tally, command=(*map(str, command), *self.tally.command))

    def need(self, *command):
        tried = subprocess.run(command, capture_output=True, text=True, check=False)
        if tried.returncode:
            self.skipTest(f"{command[0]} is refused here: {tried.stderr.strip()}")

    def generation(self, store=None):
        return ((store or self.tally.store) / "views/current").readlink()

    def leave_unflushed(self, session, user):
        """Makes the process write the views, which it flushes only when it exits."""
        self.assertTrue(session.ask([register(user)])[0]["ok"])
        mark = self.tally.store / "views/current/unflushed"
        until("the views are marked", lambda: mark.exists() and mark.read_text().endswith("\n"))


class Root(MachineTest):
    def setUp(self):
        super().setUp()
        self.need("chown", "-Rh", f"{OWNER}:{OWNER}", self.tally.store)

    def owners(self, name):
        top = self.tally.root / name
        return {(path.lstat().st_uid, path.lstat().st_gid) for path in [top, *top.rglob("*")]}

    def test_all_that_it_makes_is_the_owners(self):
        for name in ("views", "locks"):
            shutil.rmtree(self.tally.store / name)
        (self.tally.store / "log/lock.mdb").unlink()
        self.tally.done("run", "-", lines=[register("ada"), {"command": "user.erase", "user": "ada"}])
        for words in ("purge", "rebuild", "snapshot create", "audit replay", "backup monday"):
            self.tally.done(*words.split())
        self.tally.side_file("erased").write_text("ada\n")
        self.tally.done(
            "restore", "monday", "--store", "restored", "--erasures", self.tally.side_file("erased")
        )
        for name in ("tally.store", "monday", "restored"):
            self.assertEqual(self.owners(name), {(OWNER, OWNER)}, name)

    def test_a_kill_leaves_nothing_of_roots(self):
        for number in range(1, 12):
            self.tally.on(fault="kill-after", at=number).run("rebuild")
            self.assertEqual(self.owners("tally.store"), {(OWNER, OWNER)})

    def test_a_store_at_the_top_of_a_volume_of_roots(self):
        os.chown(self.tally.store, 0, 0)
        self.tally.store.chmod(0o777)
        self.tally.done("snapshot", "create")
        self.assertEqual(self.owners("tally.store/snapshots"), {(OWNER, OWNER)})


class Containers(MachineTest):
    def setUp(self):
        super().setUp()
        self.need(*CONTAINER, "true")
        self.first = self.under(*CONTAINER)

    def send(self, process, number):
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        os.kill(int(children.read_text()), number)

    @contextmanager
    def backing_up(self, name):
        """With the writer's lock taken, a backup waits inside its draft."""
        with (self.tally.store / "locks/writer").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with self.first.started("backup", name, stdin=subprocess.DEVNULL) as process:
                until("the backup begins", lambda: list(self.tally.root.glob(f".{name}.draft-1-*")))
                yield process

    def test_two_first_processes_share_a_store(self):
        with self.first.session("run", "-") as one, self.first.session("run", "-") as other:
            for number in range(10):
                for name, each in (("ann", one), ("bea", other)):
                    replies = each.ask([register(f"{name}{number}"), PROBE])
                    self.assertEqual([reply["ok"] for reply in replies], [True, True], replies)
                self.first.done("query", "users")
        self.tally.done("audit", "replay")

    def test_one_that_ends_does_not_evict_the_readers_of_another(self):
        with self.first.session("run", "-", "--dry-run") as reader:
            reader.ask([PROBE])
            self.first.done("query", "users")
            with lmdb.open(str(self.tally.store / "views/current"), readonly=True) as views:
                self.assertRegex(views.readers(), r"(?m)^ *\d+ \w+ \d+$")

    def test_a_signal_ends_any_verb(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.under("env", "--default-signal", *CONTAINER).session("run", "-") as resident:
                resident.ask([PROBE])
                self.send(resident.process, number)
                self.assertEqual(resident.process.wait(TIMEOUT), 128 + number)

    def test_an_interrupted_backup_ends_and_leaves_no_draft(self):
        with self.backing_up("monday") as process:
            self.send(process, signal.SIGTERM)
            self.assertEqual(finish(process).status, 128 + signal.SIGTERM)
        self.assertEqual(os.listdir(self.tally.root), ["tally.store"])

    def test_the_draft_of_a_killed_backup_is_swept_by_the_next(self):
        with self.backing_up("monday") as process:
            self.first.done("init", "--store", "beside")
            self.assertTrue(list(self.tally.root.glob(".monday.draft-*")))
            self.send(process, signal.SIGKILL)
            finish(process)
        self.first.done("backup", "tuesday")
        self.assertEqual(sorted(os.listdir(self.tally.root)), ["beside", "tally.store", "tuesday"])


class UnflushedViews(MachineTest):
    def kill_a_writer(self):
        with self.tally.session("run", "-") as writer:
            self.leave_unflushed(writer, "ada")
        return self.generation()

    def test_are_kept_after_a_kill(self):
        if tuple(map(int, os.uname().release.split(".")[:2])) < (6, 8):
            self.skipTest("This kernel may be unable to tell one mount from the next")
        before = self.kill_a_writer()
        self.assertEqual((self.tally.done("query", "users").errors, self.generation()), ("", before))

    def test_are_folded_again_after_a_restart(self):
        before = self.kill_a_writer()
        self.tally.on(boot="the next boot").done("query", "users")
        self.assertNotEqual(self.generation(), before)

    def test_are_folded_again_in_a_copy(self):
        before = self.kill_a_writer()
        with self.tally.in_new_folder(copying=True) as copy:
            copy.done("query", "users")
            self.assertNotEqual(self.generation(copy.store), before)

    def test_are_folded_again_after_a_new_mount(self):
        self.need("unshare", "--mount", "losetup", "--find")
        script = """
            truncate --size 32M image; mkfs.ext4 -q image; mkdir volume; mount -o loop image volume || exit 77
            cp -a tally.store volume; mkfifo lines; views=volume/tally.store/views/current
            TALLYBOOK_CACHE_KIB=1 "$0" run - --store volume/tally.store <lines >/dev/null &
            exec 3>lines; echo '{"command":"user.register","user":"ada","username":"Ada"}' >&3
            until [ "$(wc -l <$views/unflushed)" = 1 ]; do sleep 0.01; done
            kill -9 $!; wait; readlink $views
            umount volume; mount -o loop image volume
            "$0" query users --store volume/tally.store >/dev/null && readlink $views
        """
        call = ["unshare", "--mount", "bash", "-c", script, *self.tally.command]
        ran = subprocess.run(call, cwd=self.tally.root, capture_output=True, timeout=TIMEOUT, check=False)
        if ran.returncode == 77:
            self.skipTest("No volume can be mounted here")
        self.assertEqual(len(set(ran.stdout.split())), 2, ran)

    def test_are_shared_by_processes_that_see_different_boot_ids(self):
        self.need("unshare", "--mount", "true")
        boot = self.tally.side_file("boot")
        boot.write_text(f"{uuid.uuid4()}\n")
        script = 'mount --bind "$0" /proc/sys/kernel/random/boot_id && exec "$@"'
        other = self.under("unshare", "--mount", "sh", "-c", script, boot)
        before = self.generation()
        for number, (resident, visitor) in enumerate([(self.tally, other), (other, self.tally)]):
            with resident.session("run", "-") as writer:
                self.leave_unflushed(writer, f"ada{number}")
                self.assertEqual(visitor.done("query", "users").errors, "")
                self.assertEqual(finish(writer.process).status, 0)
        self.assertEqual(self.generation(), before)


class Formats(MachineTest):
    def write_with_lmdb_1(self, name):
        (self.tally.store / name / "data.mdb").unlink()
        (self.tally.store / name / "lock.mdb").unlink()
        lmdb.open(str(self.tally.store / name), lib_version=1).close()

    def test_a_log_of_lmdb_1_is_not_called_damaged(self):
        self.write_with_lmdb_1("log")
        self.assert_fails("status", r"^(?!.*damaged).*written by another version of LMDB")

    def test_views_of_lmdb_1_are_folded_again(self):
        self.write_with_lmdb_1("views/current")
        self.oracle.check(self.tally)

    def test_another_version_in_one_header_is_damage(self):
        with (self.tally.store / "log/data.mdb").open("r+b") as file:
            file.seek(20)
            file.write(struct.pack("I", 3))
        self.assert_fails("status", "is damaged")


class Memory(MachineTest):
    def test_every_verb_fits_under_a_limit_on_address_space(self):
        limited = self.under("prlimit", f"--as={512 * MIB}")
        limited.done("run", "-", lines=[register(f"user{number}") for number in range(200)])
        for words in ("rebuild", "snapshot create", "audit replay", "purge", "backup monday", "audit verify"):
            limited.done(*words.split())

    def test_a_store_that_does_not_fit_names_the_limit(self):
        os.truncate(self.tally.store / "log/data.mdb", 1024 * MIB)
        self.tally = self.under("prlimit", f"--as={1024 * MIB}")
        self.assert_fails("status", "limit of 1024 MiB on address space")

    def test_a_store_that_outgrows_its_map_gets_a_larger_one(self):
        post = {"command": "post.publish", "actor": "ada", "feed": "user:ada", "text": "x" * 16000}
        limited = replace(
            self.under("prlimit", f"--as={400 * MIB}"), settings={"TALLYBOOK_CACHE_KIB": "8192"}
        )
        with limited.session("run", "-") as writer:
            replies = writer.ask([register("ada")])
            while all(reply["ok"] for reply in replies):
                replies = writer.ask([post] * 50)
                self.assertEqual(len(replies), 50)
            self.assertIn("limit of 400 MiB on address space", str(replies))
            replies = writer.ask([post, PROBE])
            self.assertEqual([reply["ok"] for reply in replies], [True, True], replies)
        self.tally.done("audit", "verify")

    def test_running_out_is_not_called_damage(self):
        # An import of this kind reads the whole file.
        large = self.tally.side_file("large.json")
        large.write_bytes(b'{"features":[' + b" " * (128 * MIB) + b"]}")
        self.tally = self.under("prlimit", f"--data={96 * MIB}")
        self.assert_fails(
            f"import geojson {large}", "tally: The process ran out of memory. Raise the limit of 96"
        )

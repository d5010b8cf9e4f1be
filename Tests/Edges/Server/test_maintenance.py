"""Running backups, audits in the background, and what the server tells of them."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path

from serving import BINARIES, PASSWORD, PATIENCE, Server, eventually

# What the manual says that a lost disk costs at most.
STATED_SECONDS = 5
TOKEN = "a-token-for-the-metrics"


def gauges(client):
    lines = client.call("GET", "/metrics").body.decode().splitlines()
    return {name: float(value) for name, value in (each.split() for each in lines if each[0] != "#")}


class BackupTests(unittest.TestCase):
    def setUp(self):
        self.backup = Path(self.enterContext(tempfile.TemporaryDirectory())) / "backup"
        self.server = self.enterContext(Server("--backup", str(self.backup), "--no-rate-limits"))

    def events(self):
        return [json.loads(line) for line in self.server.tally("log", "--json").splitlines()]

    def test_a_store_that_is_lost_under_load_costs_only_seconds(self):
        server, acknowledged = self.server, []
        writers = [server.user(f"writer{number}") for number in range(3)]
        ada = server.user("ada")
        ada.send("post.publish", feed="user:ada", text="Zzprivate")

        def write(number):
            for count in itertools.count():
                text = f"{number}-{count}"
                try:
                    answer = writers[number].send("post.publish", feed=f"user:writer{number}", text=text)
                except (OSError, HTTPException):
                    return
                self.assertEqual(answer.status, 200)
                acknowledged.append((time.monotonic(), text))

        with ThreadPoolExecutor() as pool:
            load = [pool.submit(write, number) for number in range(len(writers))]
            try:
                # The erasure and the registration come after the first, full backup.
                eventually(
                    lambda: (
                        "running" in label.read_text() if (label := self.backup / "backup").exists() else None
                    )
                )
                self.assertEqual(ada.send("user.erase", user="ada").status, 200)
                server.user("late")
                start = time.monotonic()
                eventually(lambda: acknowledged and acknowledged[-1][0] > start + STATED_SECONDS + 1)
            finally:
                server.process.kill()
                killed = time.monotonic()
                server.process.wait()
            for each in load:
                each.result()
        shutil.rmtree(server.store)

        self.assertIn("has every erasure up to", server.tally("restore", str(self.backup)))
        events = self.events()
        kept = {event["data"].get("text") for event in events}
        self.assertEqual(
            [text for at, text in acknowledged if at < killed - STATED_SECONDS and text not in kept], []
        )
        self.assertNotIn("Zzprivate", kept)
        self.assertEqual(server.tally("audit", "erasures"), "ada\n")
        server.tally("audit", "replay")

        # The restored store goes on with the same backup.
        server.start()
        self.assertEqual(server.anonymous.send("login.open", login="late", password=PASSWORD).status, 200)
        server.stop()
        self.assertEqual(self.verified_backup(), json.loads(server.tally("audit", "checkpoint")))

    def verified_backup(self):
        call = [BINARIES / "tally", "audit", "verify", "--json", "--store", self.backup]
        return json.loads(subprocess.run(call, capture_output=True, check=True).stdout)

    def test_a_backup_that_is_deleted_is_made_again(self):
        self.server.user("ada")
        eventually(self.backup.exists)
        self.backup.rename(self.backup.with_name("aside"))
        eventually(self.backup.exists)
        self.server.stop()
        self.assertEqual(self.verified_backup()["position"], len(self.events()))

    def test_it_does_not_start_over_something_else(self):
        call = [
            BINARIES / "tally-server",
            "--store",
            self.server.store,
            "--listen",
            "127.0.0.1:0",
            "--backup",
        ]
        for path, words in (
            (self.server.folder, "exists already"),
            (self.server.store / "inner", "lies inside"),
        ):
            done = subprocess.run([*call, path], capture_output=True, text=True, timeout=PATIENCE)
            self.assertEqual(done.returncode, 3)
            self.assertIn(words, done.stderr)


class MonitoringTests(unittest.TestCase):
    def test_status_is_for_admins(self):
        server = self.enterContext(Server())
        callers = server.anonymous, server.user("ada"), server.user("host", "organizer")
        self.assertEqual([each.call("GET", "/v1/status").status for each in callers], [401, 403, 403])
        admin = server.user("boss", "admin")
        server.anonymous.send("user.register", username="New", email="new@example.org", password=PASSWORD)
        status = admin.call("GET", "/v1/status").json
        self.assertGreater(status.pop("bytes"), 10_000)
        expected = {
            "problems": [],
            "mailWaiting": 1,
            "purgePending": False,
            "lastBackup": None,
            "lastAudit": None,
        }
        self.assertEqual(status, {"position": server.status()["position"], **expected})
        server.tally("backup", str(server.folder / "backup"))
        self.assertEqual(admin.call("GET", "/v1/status").json["lastBackup"], server.status()["lastBackup"])

    def test_the_metrics_token_opens_nothing_else(self):
        server = self.enterContext(Server("--metrics-token", TOKEN))
        scraper = server.client(TOKEN)
        self.assertEqual(server.client(TOKEN + "x").call("GET", "/metrics").status, 401)
        for path in "/v1/status", "/v1/queries/users":
            self.assertEqual(scraper.call("GET", path).status, 401)
        self.assertNotIn("tallybook_backup_age_seconds", gauges(scraper))
        server.anonymous.send("user.register", username="New", email="new@example.org", password=PASSWORD)
        server.tally("backup", str(server.folder / "backup"))
        eventually(
            lambda: gauges(scraper).get('tallybook_subscription_lag_events{subscription="mail-folder"}') == 0
        )
        found = gauges(scraper)
        names = "problems", "mail_waiting", "purge_pending"
        self.assertEqual([found[f"tallybook_{name}"] for name in names], [0, 1, 0])
        self.assertGreater(found["tallybook_store_bytes"], 10_000)
        self.assertLess(found["tallybook_backup_age_seconds"], PATIENCE)

    def test_the_audit_reports_damage_until_it_is_mended(self):
        server = self.enterContext(Server("--audit-seconds", "1"))
        admin = server.user("boss", "admin")
        server.user("ada")
        eventually(lambda: admin.call("GET", "/v1/status").json["lastAudit"])
        self.assertIn("tallybook_audit_age_seconds", gauges(admin))
        with (server.store / "keys").open("r+b", buffering=0) as keys:
            sound = os.pread(keys.fileno(), 8, 2 * 128 + 70)
            os.pwrite(keys.fileno(), bytes(8), 2 * 128 + 70)
            eventually(lambda: "found damage" in str(admin.call("GET", "/v1/status").json["problems"]))
            eventually(lambda: "Slot 2 of" in server.log)
            os.pwrite(keys.fileno(), sound, 2 * 128 + 70)
        eventually(lambda: admin.call("GET", "/v1/status").json["problems"] == [])


class StoppingTests(unittest.TestCase):
    def test_it_stops_on_a_signal_that_its_parent_has_blocked(self):
        earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        try:
            server = self.enterContext(Server())
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, earlier)
        server.process.terminate()
        self.assertEqual(server.process.wait(PATIENCE), 0)


class OptionTests(unittest.TestCase):
    def test_the_environment_gives_what_the_command_line_lacks(self):
        server = Server("--metrics-token", TOKEN)
        server.environment = {
            "TALLY_METRICS_TOKEN": "another-token-that-loses",
            "TALLY_CORS": "https://a.example.org https://b.example.org",
            "TALLY_LOG_REQUESTS": "true",
            "TALLY_NO_RATE_LIMITS": "false",
            "TALLY_LIMIT": "address=2/3000",
            "TALLY_BACKUP": "",
        }
        with server:
            answer = server.client(TOKEN).call("GET", "/metrics", headers={"Origin": "https://b.example.org"})
            self.assertEqual(
                (answer.status, answer.headers["Access-Control-Allow-Origin"]), (200, "https://b.example.org")
            )
            loser = server.client("another-token-that-loses")
            self.assertEqual([loser.call("GET", "/metrics").status for _ in "12"], [401, 429])
            eventually(lambda: " metrics - 200 " in server.log)

    def test_a_wrong_one_is_named_and_no_secret_is_repeated(self):
        local = ["--smtp", "smtp://127.0.0.1:1"]
        for options, environment, words in [
            ([], {"TALLY_LISTEN": "8080"}, "TALLY_LISTEN takes HOST:PORT"),
            ([], {"TALLY_LOG_REQUESTS": "maybe"}, "true or false"),
            ([], {"TALLY_METRICS_TOKEN": "hush"}, "16 characters"),
            (["serve"], {}, "'serve' is not expected"),
            (["--backup"], {}, "needs a value"),
            (["--log-requests=1"], {}, "takes no value"),
            (["--smtp", "smtp://ada:hush@127.0.0.1"], {}, "--smtp takes URL"),
            (["--smtp", "http://127.0.0.1"], {}, "--smtp takes URL"),
            (["--smtp", "smtp://127.0.0.2"], {}, "needs --mail-from"),
            ([*local, "--mail-folder", "mail"], {}, "only one of"),
            ([*local, "--smtp-password", "hush"], {}, "or neither"),
            (["--smtp-user", "ada"], {}, "need --smtp"),
        ]:
            with self.subTest(words), tempfile.TemporaryDirectory() as folder:
                done = subprocess.run(
                    [BINARIES / "tally-server", *options],
                    cwd=folder,
                    env={**os.environ, **environment},
                    capture_output=True,
                    text=True,
                    timeout=PATIENCE,
                )
                self.assertEqual(done.returncode, 2)
                self.assertIn(words, done.stderr)
                self.assertNotIn("hush", done.stderr)

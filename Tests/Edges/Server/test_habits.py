"""The example app, which uses TallybookClient alone, against a real server through a bad network.

SEED=N takes other commands, faults and kills. It does not fix how the processes' steps interleave.
"""

import json
import os
import queue
import random
import re
import subprocess
import threading
import time
import unittest
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from serving import BINARIES, PASSWORD, PATIENCE, Server, eventually
from unreliable import FAULTS, Proxy, page

ROOT = Path(__file__).resolve().parents[3]
SEED = int(os.environ.get("SEED", 1))
SUMMARY = re.compile(r"\* workouts: (\d+), plans: (\d+), streak: (\d+), pending: (\d+)$")


class Device:
    """The app on one folder, which can be killed and started again."""

    def __init__(self, name, url, folder, zone="UTC"):
        self.name, self.zone = name, zone
        self.command = [BINARIES / "habits", url, folder / name, "10"]
        self.news = []
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env={"TZ": self.zone}
        )
        self.replies = queue.Queue()
        self.reader = threading.Thread(target=self.read)
        self.reader.start()

    def read(self):
        for line in self.process.stdout:
            (self.news.append if line.startswith("* ") else self.replies.put)(line.strip())
        self.replies.put("error: the app has ended")

    def kill(self):
        has_ended = self.process.poll() is not None
        self.process.kill()
        self.reader.join()
        with self.process:
            assert not has_ended, f"{self.name} ended by itself with {self.process.returncode}"

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def do(self, line):
        """What it prints before `ok`."""
        self.type(line)
        printed = []
        while (reply := self.replies.get(timeout=PATIENCE)) != "ok":
            assert not reply.startswith("error"), f"{line}: {reply}"
            printed.append(reply)
        return printed

    @property
    def summary(self):
        return next((line for line in reversed(self.news) if line.startswith("* workouts")), None)

    def shows(self, summary):
        try:
            eventually(lambda: self.summary == "* " + summary)
        except TimeoutError:
            raise AssertionError(f"{self.name} shows {self.summary}, not {summary}") from None


def everything(client, query, **fields):
    result = client.ask(query, limit=1000, **fields).result
    assert result["next"] is None
    return result["items"]


class HabitTests(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server())
        self.ada = self.server.user("ada")
        self.proxy = self.enterContext(Proxy(lambda: self.server.port, SEED))

    def device(self, name, zone="UTC"):
        device = Device(name, self.proxy.url, self.server.folder, zone)
        self.addCleanup(device.kill)
        device.do(f"login ada {PASSWORD}")
        return device

    def kill_server(self):
        # Until it is back, its old port may be anybody's. Port 0 refuses every connection.
        self.server.port = 0
        self.server.process.kill()
        self.server.process.wait()
        self.server.start()

    def test_a_thousand_commands_from_two_devices_land_once_each_whatever_is_killed(self):
        chance = random.Random(SEED)
        devices = [self.device("phone", "Pacific/Auckland"), self.device("watch", "America/Lima")]
        self.proxy.chance = 0.015
        today = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
        workouts, plans, doomed, kills = [], [], [], {"app": 0, "server": 0}

        for number in range(1000):
            device = chance.choice(devices)
            if chance.random() < 0.5:
                start = today - timedelta(hours=number + 1)
                line = f"log run 30 {(start + timedelta(minutes=30)).isoformat()}"
                day = start.astimezone(ZoneInfo(device.zone)).date()
                workouts.append((f"{start:%Y-%m-%dT%H:%M}:00.000Z", day.isoformat()))
            else:
                plans.append(f"{device.name}-{number}")
                line = f"plan {plans[-1]}"
            if chance.random() < 0.02:
                # The app dies around the moment at which it queues this, so its user has to say it again.
                device.type(f"#c{number} {line}")
                time.sleep(chance.uniform(0, 0.005))
                device.kill()
                device.start()
                kills["app"] += 1
            device.do(f"#c{number} {line}")
            if chance.random() < 0.01:
                doomed.append((device, f"x{number}"))
                device.do(f"#x{number} done no-such-plan")
            if chance.random() < 0.008:
                self.kill_server()
                kills["server"] += 1
            if chance.random() < 0.03:
                device.do("sync")
        for device in devices:
            device.do("sync")

        # Each command arrived once, in its device's order, with its time and its zone.
        titles = [task["title"] for task in everything(self.ada, "tasks", list="inventory")]
        for device in devices:
            own = [[title for title in each if title.startswith(device.name)] for each in (titles, plans)]
            self.assertEqual(*own)
        listed = everything(self.ada, "workouts")
        self.assertEqual([(workout["start"], workout["date"]) for workout in listed], workouts)
        events = [json.loads(line)["type"] for line in self.server.tally("log", "--json").splitlines()]
        self.assertEqual(events.count("workout.logged") + events.count("task.added"), 1000)

        rows = [f"{each['workout']} run, 30 min" for each in listed[:20]]
        rows += [f"{t['task']} {t['title']}" for t in self.ada.ask("tasks", list="inventory").result["items"]]
        for device in devices:
            streak = self.ada.ask("streaks", zone=device.zone).result["items"][0]["current"]
            device.shows(f"workouts: {len(workouts)}, plans: {len(plans)}, streak: {streak}, pending: 0")
            self.assertEqual(device.do("show"), rows)

            def refused(device=device):
                return {line.split()[2] for line in device.news if "was refused" in line}

            expected = {key for sender, key in doomed if sender is device}
            eventually(lambda refused=refused, expected=expected: refused() >= expected)
            self.assertEqual(refused(), expected)
            # A command that showed twice, or not at all, would make a count fall at some point.
            shown = [found for line in device.news if (found := SUMMARY.match(line))]
            self.assertGreater(len(shown), 100)
            for column in (1, 2):
                counts = [int(found[column]) for found in shown]
                self.assertEqual(counts, sorted(counts))

        met = {f"{fault} {kind}" for fault in FAULTS for kind in ("request", "answer")} | {"duplicate"}
        self.assertEqual({each for each in met if self.proxy.seen[each] < 3}, set())
        self.assertTrue(all(kills.values()) and doomed, kills)

    def test_it_starts_offline_from_its_cache_and_catches_up_over_one_connection(self):
        phone = self.device("phone")
        phone.do("plan Stretch")
        phone.shows("workouts: 0, plans: 1, streak: 0, pending: 0")
        phone.kill()
        self.proxy.is_online = False
        self.ada.send("task.add", title="Swim")
        phone.start()
        phone.do("plan Read")
        phone.shows("workouts: 0, plans: 2, streak: 0, pending: 1 (stale)")
        self.assertEqual([row.split(" ", 1)[1] for row in phone.do("show")], ["Stretch", "Read (pending)"])
        self.proxy.is_online = True
        phone.shows("workouts: 0, plans: 3, streak: 0, pending: 0")
        self.assertEqual({path for _, path in self.proxy.requests if "live" in path}, {"POST /v1/live"})

    def test_no_page_of_a_proxy_costs_a_command_and_retry_after_is_kept(self):
        phone = self.device("phone")
        refusal = {"ok": False, "error": {"code": "rate_limited", "reason": "user_limit", "message": "Wait."}}
        self.proxy.pages = [
            page("200 OK"),
            page("302 Found", Location=self.proxy.url + "/portal"),
            page("401 Unauthorized"),
            page("404 Not Found"),
            page("502 Bad Gateway"),
            page("429 Too Many Requests", json.dumps(refusal), Retry_After="1"),
        ]
        phone.do("plan Stretch")
        eventually(lambda: not self.proxy.pages)
        phone.do("sync")
        self.assertEqual([t["title"] for t in everything(self.ada, "tasks", list="inventory")], ["Stretch"])
        attempts = [moment for moment, path in self.proxy.requests if path.endswith("task.add")]
        self.assertEqual(len(attempts), 7)
        self.assertGreaterEqual(attempts[6] - attempts[5], 1)
        self.assertEqual([path for _, path in self.proxy.requests if "portal" in path], [])


class GuideTests(unittest.TestCase):
    def test_the_app_links_no_c_library_of_the_book(self):
        dynamic = subprocess.run(
            ["readelf", "-d", BINARIES / "habits"], capture_output=True, text=True
        ).stdout
        self.assertIn("libFoundation", dynamic)
        self.assertEqual(re.findall(r"lib(?:lmdb|sodium|curl|pq|microhttpd)", dynamic), [])

    def test_the_code_of_the_guide_is_the_apps(self):
        def unindented(code):
            return "\n".join(line.strip() for line in code.splitlines() if line.strip())

        app = unindented("".join(path.read_text() for path in ROOT.glob("Tools/Habits/*.swift")))
        guide = (ROOT / "Sources/Tallybook/Tallybook.docc/SyncedApp.md").read_text()
        blocks = re.findall(r"```swift\n(.*?)```", guide, re.DOTALL)
        built = [
            block for block in blocks if not re.search("import (SwiftUI|Security|PackageDescription)", block)
        ]
        self.assertGreater(len(built), 3)
        for block in built:
            self.assertIn(unindented(block), app)

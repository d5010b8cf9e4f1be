"""Two servers that are nodes of one book."""

import functools
import os
import signal
import subprocess
import unittest
import uuid
from concurrent.futures import ThreadPoolExecutor

from serving import PASSWORD, Server, eventually, moment

DATABASE = os.environ.get("TALLYBOOK_TEST_DATABASE", "")


@unittest.skipUnless(DATABASE, "Run it under Tools/with-postgres.")
class NodeTests(unittest.TestCase):
    def setUp(self):
        self.book = uuid.uuid4().hex

    def node(self):
        log = DATABASE + "&options=-c%20tallybook.timeout%3D3s"
        return self.enterContext(Server(init=("--log", log, "--book", self.book)))

    def sql(self, text):
        call = ["psql", "-XAtq", "-c", text, DATABASE]
        return subprocess.run(call, check=True, capture_output=True, text=True).stdout.strip()

    def test_a_device_is_known_on_every_node(self):
        first = self.node()
        first.user("ada")
        device = first.anonymous.send("login.open", login="ada", password=PASSWORD).result["device"]
        log_in = functools.partial(self.node().anonymous.send, "login.open", login="ada")
        eventually(lambda: log_in(password="no").status == 429)
        self.assertEqual([log_in(password=PASSWORD, device=d).status for d in (None, device)], [429, 200])

    def test_a_client_reads_its_own_writes_on_another_node(self):
        first, second = self.node(), self.node()
        ada = first.user("ada")
        elsewhere = second.client(ada.token)
        stream = elsewhere.live("feed", feed="user:ada")
        position = next(stream)["position"]
        with ThreadPoolExecutor(1) as thread:
            asked = thread.submit(elsewhere.ask, "feed", feed="user:ada", minPosition=position + 1)
            sent = ada.send("post.publish", key="k", feed="user:ada", text="Hello")
            for result in asked.result().result, next(stream)["result"]:
                self.assertEqual([item["text"] for item in result["items"]], ["Hello"])
        again = elsewhere.send("post.publish", key="k", feed="user:ada", text="Hello")
        self.assertEqual((again.json["duplicate"], again.result), (True, sent.result))

    def test_a_token_and_a_cursor_hold_at_once_on_a_node_that_was_not_told(self):
        first, second = self.node(), self.node()
        first.user("ada")
        for _ in range(3):
            # Stop the second node, so that it cannot catch up before the request arrives.
            second.process.send_signal(signal.SIGSTOP)
            token = first.run({"command": "login.open", "login": "ada", "password": PASSWORD})[0]["token"]
            cursor = first.client(token).call("GET", "/v1/changes").result["cursor"]
            connection = second.client(token).start("GET", f"/v1/changes?after={cursor}")
            self.addCleanup(connection.close)
            second.process.send_signal(signal.SIGCONT)
            self.assertEqual(connection.getresponse().status, 200)

    def test_another_node_takes_over_the_mail_and_the_clock(self):
        leader = self.node()
        self.sign_up(leader, "first")
        for number, fate in enumerate([signal.SIGSTOP, signal.SIGKILL]):
            heir = self.node()
            self.sign_up(heir, f"before{number}", mailed_by=leader)
            self.assertEqual(heir.mail(f"before{number}@example.org"), [])
            eventually(lambda: all(each["behind"] == 0 for each in heir.status()["subscriptions"]))  # noqa: B023
            leader.process.send_signal(fate)
            self.sign_up(heir, f"after{number}")
            self.assertEqual(heir.mail(f"before{number}@example.org"), [])

            user = f"timed{number}"
            heir.run(
                {"command": "user.register", "user": user, "username": user},
                {"command": "task.add", "actor": user, "task": user, "title": "Write"},
                {"command": "pomodoro.start", "actor": user, "task": user, "at": moment(hours=-1)},
            )
            eventually(lambda: heir.tally("log", "--type", "pomodoro.completed", "--user", user))  # noqa: B023
            leader.process.kill()
            leader.process.wait()
            leader.start()
            leader.stop()
            leader = heir

    def test_a_node_that_has_stopped_fails_its_health_check(self):
        node = self.node()
        ada = node.user("ada")
        self.assertEqual(node.anonymous.call("GET", "/healthz").status, 200)
        self.sql(
            f"delete from tallybook.commits using tallybook.books where book = id and name = '{self.book}'"
        )
        eventually(lambda: node.anonymous.call("GET", "/healthz").status == 503)
        self.assertEqual(ada.ask("feed", feed="user:ada").refusal, (503, "store_damaged"))
        self.assertIn("has another history", node.log)

    def sign_up(self, node, name, mailed_by=None):
        address = f"{name}@example.org"
        eventually(
            lambda: (
                node.anonymous.send("user.register", username=name, email=address, password=PASSWORD).status
                != 503
            )
        )
        (mailed_by or node).mailed_token(address)

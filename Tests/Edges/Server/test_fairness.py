"""One caller's time and unread responses count against that caller alone."""

import fcntl
import json
import os
import tempfile
import unittest
from pathlib import Path

from serving import Server, eventually


class FairnessTests(unittest.TestCase):
    def with_long_posts(self, *options):
        server = self.enterContext(Server(*options))
        ada, bob = server.user("ada"), server.user("bob")
        server.run(*[{"command": "post.publish", "feed": "news", "text": "x" * 16_000}] * 400)
        return ada, bob

    def test_a_caller_is_charged_for_time(self):
        ada, bob = self.with_long_posts("--limit", "time=1/3600")
        refused = eventually(lambda: (last := ada.ask("feed", feed="news", limit=1000)).reason and last)
        self.assertEqual(refused.refusal, (429, "time_limit"))
        self.assertEqual(bob.ask("feed", feed="news", limit=1).status, 200)

    def test_queries_that_block_every_thread_hold_up_no_command(self):
        lock = self.enterContext(tempfile.NamedTemporaryFile())
        server = Server()
        server.program, server.environment = "extended-server", {"HELD_BY": lock.name}
        self.enterContext(server)
        readers = {f"fan{n}": server.user(f"fan{n}") for n in range(2 * os.cpu_count() + 1)}
        ada = server.user("ada")

        def started():
            return Path(lock.name).read_text().split()

        fcntl.flock(lock, fcntl.LOCK_EX)
        held = {name: reader.start("GET", "/v1/queries/held") for name, reader in readers.items()}
        try:
            limit = 2 * int(eventually(started)[0])
            eventually(lambda: len(started()) >= limit)
            self.assertEqual(ada.send("post.publish", feed="user:ada", text="Still here.").status, 200)
            self.assertEqual(server.anonymous.call("GET", "/healthz").status, 200)
            self.assertEqual(len(started()), limit)
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)
        for name, connection in held.items():
            self.assertEqual(json.load(connection.getresponse())["result"], {"value": [name]})
            connection.close()

    def test_unread_responses_are_bounded_for_each_caller(self):
        ada, bob = self.with_long_posts("--no-rate-limits")
        # A batch's answer is larger than what the system buffers for a socket.
        lines = '{"query":"feed","feed":"news","limit":1000}\n' * 20
        unread = []
        while not unread or unread[-1][1].status == 200:
            self.assertLess(len(unread), 8)
            connection = ada.start("POST", "/v1/batch", lines)
            unread.append((connection, connection.getresponse()))
        self.assertEqual(ada.ask("feed", feed="news").refusal, (429, "responses_unread"))
        self.assertEqual(ada.ask("profile").status, 200)
        self.assertEqual(bob.ask("feed", feed="news").status, 200)
        for connection, response in unread:
            response.close()
            connection.close()
        eventually(lambda: ada.ask("feed", feed="news").status == 200)

"""Large bodies that are under way share a budget of memory, of which each sender gets a part."""

import json
import unittest

from serving import PASSWORD, Server, eventually

MIB = 1 << 20


class UploadBudgetTests(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server("--no-rate-limits"))
        self.ada, self.bob = self.server.user("ada"), self.server.user("bob")

    def stall(self, client, path, size):
        """Sends all of a body but its last byte."""
        connection = client.start("POST", path, bytes(size - 1), {"Content-Length": str(size)})
        self.addCleanup(connection.close)
        return connection

    def test_one_members_slow_pictures_hold_up_only_their_own(self):
        def upload(client):
            return client.call("POST", "/v1/pictures", bytes(20 * MIB))

        logins = self.server.run(*[{"command": "login.open", "login": "ada", "password": PASSWORD}] * 2)
        clients = [self.server.client(login["token"]) for login in logins] * 4
        clients += [self.server.client(f"unknown{number}") for number in range(7)]
        stalled = [self.stall(client, "/v1/pictures", 20 * MIB) for client in clients]
        refused = upload(self.ada)
        self.assertEqual((refused.refusal, refused.headers["Retry-After"]), ((429, "uploads_under_way"), "1"))
        # Zeros are no picture, which the server finds out only once it has taken them in.
        self.assertEqual(upload(self.bob).reason, "bad_picture")
        self.assertEqual(upload(self.server.client("unknown")).status, 401)
        for connection in stalled:
            connection.close()
        eventually(lambda: upload(self.ada).reason == "bad_picture")

    def test_members_who_fill_the_budget_give_way_to_another(self):
        def refusal(connection):
            connection.send(b"\0")
            return json.load(connection.getresponse())["error"]["reason"]

        members = [self.ada, *map(self.server.user, ["cyd", "dan", "eve"])]
        stalled = [self.stall(member, "/v1/pictures", 16 * MIB) for member in members * 2]
        self.assertEqual(self.bob.call("POST", "/v1/pictures", bytes(20 * MIB)).reason, "bad_picture")
        # Bob's 20 MiB have taken the room of two bodies of 16 MiB.
        self.assertEqual(sorted(map(refusal, stalled)), ["bad_picture"] * 6 + ["uploads_under_way"] * 2)

    def test_slow_bodies_without_a_login_keep_out_no_batch(self):
        path = "/v1/commands/login.open"
        lines = json.dumps({"query": "users"}).encode() + b" " * (MIB - 100)
        statuses = []
        # The call between two bodies keeps them apart. Side by side, both could be dropped at the limit.
        for _ in range(140):
            self.stall(self.server.anonymous, path, MIB)
            statuses.append(self.server.anonymous.call("POST", path, lines).status)
        self.assertIn(429, statuses)
        # A body that comes from an iterator is sent in chunks, without a length.
        for body in lines, iter([lines]):
            self.assertEqual(self.bob.call("POST", "/v1/batch", body).lines[0]["result"]["total"], 2)

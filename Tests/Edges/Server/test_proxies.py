"""The headers that proxies send, and the health checks that load balancers use."""

import fcntl
import resource
import socket
import unittest
from http.client import HTTPConnection

from serving import PATIENCE, Server, eventually

POST = {"feed": "user:ada", "text": "Hello"}


class HeaderTests(unittest.TestCase):
    def test_a_forwarded_address_may_have_a_port(self):
        server = self.enterContext(Server("--trust-proxy", "127.0.0.1", "--limit", "address=1/600"))
        hops = [
            "192.0.2.7:1",
            "192.0.2.7:2",
            "192.0.2.8:1",
            "[2001:db8::7]:1",
            "2001:db8::7",
            "[2001:db9::7]",
        ]
        statuses = [server.anonymous.call("GET", "/", None, {"X-Forwarded-For": hop}).status for hop in hops]
        self.assertEqual(statuses, [200, 429, 200, 200, 429, 200])

    def test_a_quoted_key_is_the_bare_one(self):
        ada = self.enterContext(Server()).user("ada")
        first = ada.send("post.publish", key='"k1"', **POST)
        again = ada.send("post.publish", key="k1", **POST)
        self.assertEqual((again.result, again.json["duplicate"]), (first.result, True))

    def test_8_kb_of_cookies(self):
        ada = self.enterContext(Server()).user("ada")
        for count in 1, 2, 60:
            cookies = "; ".join(f"c{n:02}=" + "x" * (8192 // count - 5) for n in range(count))
            headers = {"Cookie": cookies, "User-Agent": "x" * 300, "Referer": "x" * 1000}
            self.assertEqual(ada.call("GET", "/v1/queries/profile", None, headers).status, 200, count)


class StateTests(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server())
        self.ada = self.server.user("ada")

    def states(self):
        return [self.server.anonymous.call("GET", path).status for path in ("/healthz", "/readyz")]

    def test_it_is_not_ready_while_the_log_cannot_be_written_and_recovers_by_itself(self):
        position = self.server.status()["position"]
        self.assertEqual(self.states(), [200, 200])
        # The first two pages of the log are its headers, so no commit fits.
        resource.prlimit(self.server.process.pid, resource.RLIMIT_FSIZE, (8192, resource.RLIM_INFINITY))
        self.assertEqual(self.ada.send("post.publish", **POST).status, 503)
        eventually(lambda: self.states() == [200, 503])
        resource.prlimit(self.server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        eventually(lambda: self.states() == [200, 200])
        self.assertEqual(self.server.status()["position"], position)

    def test_it_is_not_healthy_while_queries_fail(self):
        with (self.server.store / "locks" / "maintenance").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            (self.server.store / "views" / "current").unlink()
            eventually(lambda: self.states() == [503, 503])
        eventually(lambda: self.states() == [200, 200])

    def test_after_sigterm_an_open_connection_gets_no_new_request_in(self):
        def connected():
            connection = HTTPConnection("127.0.0.1", self.server.port, timeout=PATIENCE)
            self.addCleanup(connection.close)
            return connection

        def get(connection):
            connection.request("GET", "/")
            response = connection.getresponse()
            response.read()
            return response.status, response.headers["Connection"]

        def has_stopped_listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.server.port)) != 0

        idle = connected()
        self.assertEqual(get(idle)[0], 200)
        # A command that waits for the lock keeps the server from ending.
        with (self.server.store / "locks" / "writer").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            waiting = self.ada.start("POST", "/v1/commands/post.publish", '{"feed":"user:ada","text":"Hi"}')
            self.addCleanup(waiting.close)
            get(idle)
            self.server.process.terminate()
            eventually(has_stopped_listening)
            self.assertEqual(get(idle), (503, "close"))
        self.assertEqual(self.server.process.wait(PATIENCE), 0)

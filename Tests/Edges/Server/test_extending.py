"""A program's own routes and tasks, as Tests/Edges/Server has them."""

import os
import subprocess
import unittest

from serving import BINARIES, PATIENCE, Server, eventually


class ExtendedServer(Server):
    program = "extended-server"


class ExtendingTests(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(ExtendedServer("--cors", "https://app.example.org"))
        cls.ada, cls.host = cls.server.user("ada"), cls.server.user("host", "organizer")
        cls.admin = cls.server.user("boss", "admin")

    def test_a_route_knows_its_caller(self):
        self.assertEqual(self.ada.call("GET", "/whoami").body, b"ada")
        self.assertEqual(self.server.anonymous.call("GET", "/whoami?else=no%20one").body, b"no one")
        self.assertEqual(self.server.client("wrong").call("GET", "/whoami").status, 401)

    def test_its_times_have_three_decimals(self):
        self.assertEqual(self.ada.call("GET", "/epoch").json, {"at": "1970-01-01T00:00:00.000Z"})

    def test_it_sends_and_queries_as_that_caller(self):
        first, again = (
            self.ada.call("POST", "/runs", '{"minutes":30}', {"Idempotency-Key": "k"}) for _ in "12"
        )
        self.assertEqual((first.status, first.json), (201, again.json))
        self.assertEqual(self.ada.call("GET", "/cards/ada").body, b"ada has 30 points.")
        self.assertEqual(self.ada.call("HEAD", "/cards/ada").status, 200)
        self.assertEqual(self.ada.call("GET", "/cards/eve").refusal, (404, "unknown_user"))

    def test_only_its_audience_gets_in(self):
        callers = self.server.anonymous, self.ada, self.host, self.admin
        for method, path, statuses in [
            ("GET", "/cards/boss", [401, 200, 200, 200]),
            ("GET", "/broken", [401, 403, 503, 503]),
            ("DELETE", "/runs", [401, 403, 403, 204]),
        ]:
            self.assertEqual([each.call(method, path).status for each in callers], statuses, path)

    def test_wrong_requests_are_told_why(self):
        self.assertIn("'minutes'", self.ada.call("POST", "/runs", "{}").json["error"]["message"])
        self.assertEqual(self.ada.call("POST", "/runs", "{").refusal, (400, "bad_body"))
        wrong = self.ada.call("GET", "/runs")
        self.assertEqual((wrong.status, wrong.headers["Allow"]), (405, "POST, DELETE"))
        for path in "/cards/", "/cards/ada/more":
            self.assertEqual(self.ada.call("GET", path).refusal, (404, "unknown_route"))

    def test_a_browser_may_use_each_method(self):
        asking = {"Origin": "https://app.example.org", "Access-Control-Request-Method": "DELETE"}
        answer = self.server.anonymous.call("OPTIONS", "/runs", headers=asking)
        self.assertEqual(answer.headers["Access-Control-Allow-Methods"], "POST, DELETE")

    def test_a_handlers_own_error_is_for_the_log_alone(self):
        self.assertNotIn(b"Mishap", self.host.call("GET", "/broken").body)
        eventually(lambda: "Mishap() (unavailable" in self.server.log)

    def test_a_task_runs_while_another_fails_and_starts_again(self):
        eventually(lambda: self.ada.ask("feed", feed="news").result["total"] == 3)
        eventually(lambda: self.server.log.count("Task 'flaky' has failed") >= 2)
        problems = self.admin.call("GET", "/v1/status").json["problems"]
        self.assertEqual(problems, ["Task 'flaky' has failed. The log says why."])

    def test_a_cancelled_task_still_has_the_book(self):
        with ExtendedServer() as server:
            eventually(lambda: "flaky" in server.log)
            server.stop()
            self.assertIn("Last", server.tally("query", "users"))

    def test_a_route_that_could_not_be_reached_stops_the_start(self):
        for path, words in ("/healthz", "the server's own"), ("/cards/:name", "twice"), ("cards", "such as"):
            done = subprocess.run(
                [BINARIES / ExtendedServer.program, "--store", self.server.folder / "none"],
                env={**os.environ, "EXTRA_PATH": path},
                capture_output=True,
                text=True,
                timeout=PATIENCE,
            )
            self.assertEqual(done.returncode, 2)
            self.assertIn(words, done.stderr)

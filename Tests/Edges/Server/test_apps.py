"""What the server does for apps: shared live streams, queued commands, and one spelling of times."""

import json
import re
import unittest
from datetime import UTC, datetime, timedelta

from serving import Server, Stream, eventually, moment

JSON = {"Content-Type": "application/json"}
TIME = re.compile(rb'"\d{4}-\d\d-\d\dT[^"]*"')


def events(stream):
    """Each event's name, and its result line."""
    name = None
    while line := stream.response.readline():
        if line.startswith(b"event: "):
            name = line.removeprefix(b"event: ").strip().decode()
        elif line.startswith(b"data: "):
            yield name, json.loads(line.removeprefix(b"data: "))


class AppTests(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server("--max-streams", "2"))
        self.ada = self.server.user("ada")

    def follow(self, *queries):
        stream = Stream(self.ada.start("POST", "/v1/live", json.dumps(queries), JSON))
        self.server.streams.append(stream)
        return stream

    def queued(self, headers, command="workout.log", **fields):
        return self.ada.call("POST", f"/v1/commands/{command}", json.dumps(fields), headers)

    def test_queries_share_a_stream_and_each_is_refused_alone(self):
        stream = events(
            self.follow(
                {"id": "plans", "query": "tasks", "list": "inventory"},
                {"query": "workouts"},
                {"id": "staff", "query": "bans"},
                {"id": "typo", "query": "workout"},
                {"id": "command", "command": "task.add", "title": "No"},
            )
        )
        first = dict(next(stream) for _ in range(5))
        self.assertEqual(
            {name: line.get("error", {}).get("reason") for name, line in first.items()},
            {
                "plans": None,
                "2": None,
                "staff": "not_permitted",
                "typo": "unknown_query",
                "command": "read_only",
            },
        )
        position = self.ada.send("task.add", title="Stretch").json["position"]
        name, line = next(stream)
        self.assertEqual((name, line["position"], line["result"]["total"]), ("plans", position, 1))
        self.ada.send("workout.log", kind="run", minutes=30)
        self.assertEqual(next(stream)[0], "2")
        self.ada.send("login.close")
        ends = {name: line["error"]["code"] for name, line in stream}
        self.assertEqual(ends, {"plans": "unauthenticated", "2": "unauthenticated"})

    def test_a_stream_is_refused_whole_for_its_form_and_its_size(self):
        def refusal(client, *queries):
            return client.call("POST", "/v1/live", json.dumps(queries), JSON).refusal

        query = {"query": "workouts"}
        self.assertEqual(refusal(self.server.anonymous, query), (401, "login_required"))
        self.assertEqual(refusal(self.ada), (400, "no_queries"))
        self.assertEqual(refusal(self.ada, {}), (400, "no_name"))
        self.assertEqual(refusal(self.ada, query | {"id": "a\nb"}), (400, "bad_value"))
        self.assertEqual(refusal(self.ada, query | {"id": "2"}, query), (400, "repeated_id"))
        self.assertEqual(refusal(self.ada, *[query] * 9), (413, "too_many_queries"))
        large = self.follow(*[query] * 7)
        self.assertEqual(refusal(self.ada, query, query), (429, "too_many_streams"))
        large.close()
        eventually(lambda: self.follow(*[query] * 8).status == 200)

    def test_a_queued_command_is_dated_by_its_device_and_a_retry_may_differ_in_that(self):
        def log(key, at, **fields):
            return self.queued({"Idempotency-Key": key, "Queued-At": at}, kind="run", minutes=30, **fields)

        log("a", "2020-03-02T10:30:00Z")
        self.assertIs(log("a", "2020-03-03T10:30:00Z").json["duplicate"], True)
        self.queued({"Queued-At": "2020-03-02T10:30:00Z"}, kind="run", minutes=30, at="2021-01-01T00:30:00Z")
        self.assertEqual(log("b", moment(days=400)).status, 200)
        future, *past = (workout["start"] for workout in self.ada.ask("workouts").result["items"])
        self.assertEqual(past, ["2021-01-01T00:00:00.000Z", "2020-03-02T10:00:00.000Z"])
        self.assertLess(datetime.fromisoformat(future), datetime.now(UTC) - timedelta(minutes=25))
        self.assertEqual(log("c", "yesterday").refusal, (400, "bad_value"))

    def test_a_device_dates_nothing_else_and_sends_nothing_as_another_user(self):
        self.queued(
            {"Queued-At": "2020-03-02T10:30:00Z", "Queued-By": "ada"}, "user.rename", username="Lovelace"
        )
        last = json.loads(self.server.tally("log", "--json").splitlines()[-1])
        self.assertEqual((last["type"], last["at"]), ("user.renamed", last["recordedAt"]))
        self.assertEqual(
            self.queued({"Queued-By": "bob"}, kind="run", minutes=5).refusal, (401, "other_user")
        )

    def test_a_batch_may_be_an_array(self):
        lines = [{"command": "task.add", "task": "t", "title": "A\nB"}, {"query": "nothing"}]
        answer = self.ada.call("POST", "/v1/batch", json.dumps(lines, indent=2), JSON)
        self.assertEqual(answer.headers["Content-Type"], "application/json")
        self.assertEqual([(line["ok"], line.get("line")) for line in answer.json], [(True, None), (False, 2)])
        self.assertEqual(self.ada.call("POST", "/v1/batch", "[]", JSON).json, [])

    def test_every_time_has_three_decimals_and_the_command_line_keeps_its_own(self):
        self.ada.send("workout.log", kind="run", minutes=30, at="2020-03-02T10:30:00Z")
        sample = {
            "metric": "steps",
            "start": "2020-03-02T10:00:00Z",
            "end": "2020-03-02T10:10:00Z",
            "value": 1,
        }
        self.ada.send("samples.record", source="watch", samples=[sample])
        bodies = [
            # A query that is asked often is answered from a cached response.
            *(self.ada.ask("workouts").body for _ in range(3)),
            self.ada.batch({"query": "workouts"}).body,
            self.ada.call("GET", "/v1/changes").body,
            json.dumps(next(self.ada.live("workouts"))).encode(),
            json.dumps(next(events(self.follow({"query": "workouts"})))).encode(),
        ]
        for body in bodies:
            self.assertIn(b'"2020-03-02T10:00:00.000Z"', body)
            self.assertEqual({len(found) for found in TIME.findall(body)}, {26}, body)
        self.assertIn(
            '"2020-03-02T10:00:00Z"', self.server.tally("query", "workouts", "--actor", "ada", "--json")
        )

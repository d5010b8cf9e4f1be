"""No request acts as another user or as the operator, or chooses the time of a show."""

import json
import unittest
import uuid

from serving import PASSWORD, Server, moment


class CallerTests(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Server())
        cls.ada = cls.server.user("ada")
        cls.bob = cls.server.user("bob")
        cls.admin = cls.server.user("admin", role="admin")
        cls.server.show("s1", "ada", "bob")
        cls.server.show("s2")
        paths = cls.server.anonymous.call("GET", "/openapi.json").json["paths"]
        cls.commands, cls.queries = (
            [path.rpartition("/")[2] for path in paths if path.startswith(f"/v1/{kind}/")]
            for kind in ("commands", "queries")
        )

    def position(self):
        return self.ada.ask("users").json["position"]

    def test_no_command_or_query_takes_an_actor(self):
        self.assertGreater(min(len(self.commands), len(self.queries)), 50)
        before = self.position()
        lines = [{"command": name} for name in self.commands] + [{"query": name} for name in self.queries]
        for actor in ("bob", None):
            answers = self.admin.batch(*({**line, "actor": actor} for line in lines)).lines
            self.assertEqual({answer["error"]["reason"] for answer in answers}, {"field_not_allowed"})
        for name in self.commands:
            self.assertEqual(self.admin.send(name, actor="bob").refusal, (400, "field_not_allowed"), name)
        for name in self.queries:
            self.assertEqual(self.admin.ask(name, actor="bob").refusal, (400, "field_not_allowed"), name)
        self.assertEqual(self.admin.live("tasks", list="todo", actor="bob").status, 400)
        escaped = self.ada.call("POST", "/v1/commands/task.add", '{"title":"x","\\u0061ctor":"bob"}')
        self.assertEqual(escaped.refusal, (400, "field_not_allowed"))
        renamed = self.ada.send("task.add", command="tick")
        self.assertEqual(renamed.refusal, (400, "field_not_allowed"))
        self.assertEqual(self.position(), before)

    def test_not_even_an_admin_is_the_operator(self):
        someone = {"username": "new", "email": "new@example.org", "password": PASSWORD}
        for line in [
            {"command": "tick"},
            {"command": "friend.connect", "user": "ada", "other": "bob"},
            {"command": "user.register", **someone, "verified": True},
            {"query": "outbox"},
            {"query": "focus-stats", "user": "bob"},
        ]:
            self.assertEqual(self.admin.batch(line).lines[0]["error"]["code"], "forbidden", line)
        self.assertEqual(self.admin.send("tick").status, 403)
        self.assertEqual(self.admin.ask("outbox").status, 403)
        self.assertNotIn("email", self.admin.ask("profile", user="bob").result)
        self.assertEqual(self.server.anonymous.send("user.register", **someone, verified=True).status, 403)

    def test_a_bare_identity_is_refused(self):
        self.server.run({"command": "identity.link", "actor": "bob", "provider": "google", "subject": "42"})
        for client, name in [
            (self.server.anonymous, "login.open"),
            (self.ada, "login.open"),
            (self.ada, "identity.link"),
        ]:
            self.assertEqual(
                client.send(name, provider="google", subject="42").refusal, (400, "field_not_allowed")
            )
            self.assertEqual(client.send(name, provider="google").refusal, (400, "missing_field"))
        line = {"command": "identity.link", "provider": "google", "subject": "43"}
        self.assertEqual(self.ada.batch(line).lines[0]["error"]["reason"], "field_not_allowed")

    def test_without_a_token_there_is_only_the_way_in(self):
        nobody = self.server.anonymous
        self.assertEqual(
            {name for name in self.commands if nobody.send(name).status != 401},
            {
                "user.register",
                "guest.join",
                "email.verify",
                "login.open",
                "password.forgot",
                "password.reset",
            },
        )
        open_queries = {name for name in [*self.queries, "outbox"] if nobody.ask(name).status != 401}
        self.assertEqual(open_queries, {"invitation"})
        self.assertEqual((nobody.send("tick").status, nobody.batch({"command": "tick"}).status), (401, 401))
        self.assertEqual(nobody.live("feed", feed="news").status, 401)

    def test_a_malformed_authorization_is_told_from_an_unknown_token(self):
        def ask(header):
            return self.server.anonymous.call("GET", "/v1/queries/users", None, {"AUTHORIZATION": header})

        token = self.ada.token
        for header in ("", "Bearer", "Bearer ", f"Basic {token}", f"Bearer {token} x"):
            self.assertEqual(ask(header).refusal, (401, "bad_authorization"), header)
        for header in (f"Bearer {token}x", f"Bearer {token}\tx"):
            self.assertEqual(ask(header).refusal, (401, "bad_token"), header)
        for header in (f"bearer {token}", f"BEARER   {token}"):
            self.assertEqual(ask(header).status, 200, header)

    def test_an_anonymous_key_is_random_and_its_answer_has_no_position(self):
        def forgot(key, address="ada@example.org"):
            return self.server.anonymous.send("password.forgot", key=key, email=address)

        for key in ("k1", str(uuid.UUID(int=0)), str(uuid.uuid5(uuid.NAMESPACE_DNS, "example.org"))):
            self.assertEqual(forgot(key).status, 400)
        key = str(uuid.uuid4())
        self.assertEqual(forgot(key).json, {"ok": True, "result": {}})
        self.assertEqual(forgot(key).json, {"ok": True, "duplicate": True, "result": {}})
        self.assertEqual(forgot(None, "nobody@example.org").json, {"ok": True, "result": {}})

    def test_keys_are_each_users_own(self):
        answers = [user.send("task.add", key="same", title="Mine").json for user in (self.ada, self.bob)]
        self.assertNotEqual(answers[0]["result"], answers[1]["result"])
        self.assertNotIn("duplicate", answers[1])

    def test_an_answer_cannot_be_backdated(self):
        opened = moment(minutes=-1)
        question = {
            "question": "q",
            "show": "s1",
            "text": "?",
            "choices": ["a", "b"],
            "correct": [0],
            "seconds": 600,
        }
        self.server.run(
            {"command": "question.add", **question},
            {"command": "question.open", "question": "q", "at": opened},
        )
        answer = {"question": "q", "choice": 0}
        self.assertEqual(
            self.ada.send("quiz.answer", **answer, at=opened).refusal, (400, "field_not_allowed")
        )
        queued = self.ada.batch({"command": "quiz.answer", **answer, "at": opened})
        self.assertEqual(queued.lines[0]["error"]["reason"], "field_not_allowed")
        self.assertEqual(
            self.ada.call("POST", f"/v1/commands/quiz.answer?at={opened}", json.dumps(answer)).status, 400
        )
        self.assertEqual(self.ada.send("quiz.answer", **answer).status, 200)
        # One of the question's ten minutes has passed, which costs a twentieth of the points.
        self.assertLessEqual(self.admin.ask("answers", question="q").result["items"][0]["points"], 950)

    def test_only_health_and_focus_commands_take_a_time(self):
        self.assertEqual(self.ada.send("post.publish", feed="wall:s1", text="x", at=moment()).status, 400)
        self.assertEqual(self.ada.ask("timer", at=moment()).status, 400)
        logged = self.bob.send("workout.log", kind="run", minutes=30, at="2020-03-02T10:30:00Z")
        self.assertEqual(logged.status, 200)
        self.assertEqual(self.bob.ask("workouts").result["items"][0]["start"], "2020-03-02T10:00:00.000Z")
        self.assertEqual(
            self.bob.send("task.add", title="x", at=moment(hours=1)).refusal, (400, "at_in_future")
        )

    def test_a_display_reads_its_shows_wall_board_and_open_question_alone(self):
        self.assertEqual(self.ada.send("display.add", show="s2").status, 403)
        screen = self.server.client(self.admin.send("display.add", show="s2").result["token"])
        for name in ("open", "unopened"):
            self.admin.send(
                "question.add", question=name, show="s2", text="?", choices=["a", "b"], correct=[1]
            )
        self.admin.send("question.open", question="open")
        self.admin.send("post.publish", post="p", feed="wall:s2", text="Welcome")

        self.assertEqual(screen.ask("feed", feed="wall:s2").result["items"][0]["text"], "Welcome")
        self.assertEqual(screen.ask("leaderboard", board="show:s2").result["items"], [])
        [question] = screen.ask("questions", show="s2", open=True).result["items"]
        self.assertEqual((question["question"], question.get("correct")), ("open", None))
        for name, fields in [
            *(("feed", {"feed": feed}) for feed in ("wall:s1", "wall:none", "news", "news:s2", "user:ada")),
            *(("leaderboard", {"board": board}) for board in ("show:s1", "health", "custom:s2")),
            ("leaderboard", {"board": "show:s2", "around": "ada"}),
            ("questions", {"show": "s2"}),
            ("questions", {"show": "s1", "open": True}),
            ("question-results", {"question": "open"}),
            ("show", {"show": "s2"}),
            ("post", {"post": "p"}),
        ]:
            self.assertEqual(screen.ask(name, **fields).refusal, (403, "not_for_display"), (name, fields))
            self.assertEqual(screen.live(name, **fields).status, 403)
        self.assertLessEqual({screen.ask(name).status for name in self.queries}, {400, 403})
        self.assertEqual({screen.send(name).status for name in self.commands}, {403})
        for method, path in [("POST", "/v1/batch"), ("GET", "/v1/changes"), ("GET", "/metrics")]:
            self.assertEqual(screen.call(method, path).status, 403)

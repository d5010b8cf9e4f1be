"""A user's own export and report."""

import base64
import json
import re
import unittest

from serving import Server, eventually
from test_pictures import plain, upload


class OwnDataTests(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server("--public-url", "https://club.example.org"))
        self.ada = self.server.user("ada")

    def test_the_export_is_the_operators_with_the_pictures_and_has_a_limit(self):
        self.server.user("bob").send("task.add", title="His own")
        self.server.run(*({"command": "task.add", "actor": "ada", "title": "x" * 500} for _ in range(600)))
        sent = upload(self.ada, plain()).json
        answer = self.ada.call("GET", "/v1/export")
        printed = self.server.tally("export", "--user", "ada")
        wanted = json.loads(re.sub(r'(T\d\d:\d\d:\d\d)Z"', r'\1.000Z"', printed))
        self.assertEqual(answer.json, wanted)
        self.assertNotIn(b"His own", answer.body)
        (picture,) = answer.json["pictures"]
        full = self.server.anonymous.call("GET", sent["url"].removeprefix("https://club.example.org")).body
        self.assertEqual(picture["data"], "data:image/jpeg;base64," + base64.b64encode(full).decode())

        self.assertEqual(self.server.anonymous.call("GET", "/v1/export").status, 401)
        self.assertEqual(self.ada.call("GET", "/v1/export?user=bob").status, 400)
        self.assertEqual([self.ada.call("GET", "/v1/export").status for _ in range(5)], [200] * 4 + [429])
        self.assertEqual(list(self.server.store.glob("scratch/*/export")), [])

    def test_the_export_gives_times_with_three_decimals_and_leaves_text_alone(self):
        whole = "2026-03-02T19:05:00Z"
        walk = {
            "metric": "steps",
            "start": "2026-03-02T10:00:00Z",
            "end": "2026-03-02T10:10:00Z",
            "value": 900,
        }
        self.server.run(
            {"command": "task.add", "actor": "ada", "title": whole, "at": whole},
            {"command": "user.update", "actor": "ada", "about": whole},
            {
                "command": "samples.record",
                "actor": "ada",
                "source": "watch",
                "samples": [{"sample": "a", **walk}],
            },
        )
        body = self.ada.call("GET", "/v1/export").body.decode()
        unpadded = re.findall(r'"(\w+)":"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"', body)
        self.assertEqual(unpadded, ["about", "title", "about"])
        printed = self.server.tally("export", "--user", "ada")
        for name, time in ("at", whole), ("start", walk["start"]):
            self.assertIn(f'"{name}":"{time[:-1]}.000Z"', body)
            self.assertIn(f'"{name}":"{time}"', printed)

    def test_the_export_does_not_tell_whether_an_answer_is_right_before_its_question_closes(self):
        def points():
            (event,) = (
                e for e in self.ada.call("GET", "/v1/export").json["events"] if "question" in e["data"]
            )
            return event["data"].get("points")

        self.server.show("s", "ada")
        self.server.run(
            {"command": "question.add", "question": "q", "show": "s", "text": "Who?", "accepted": ["Me"]},
            {"command": "question.open", "question": "q"},
            {"command": "quiz.answer", "actor": "ada", "question": "q", "text": "Me"},
        )
        self.assertIsNone(points())
        self.server.run({"command": "question.close", "question": "q"})
        self.assertGreater(points(), 0)

    def test_an_admin_has_a_banned_users_export_mailed_and_does_not_see_it(self):
        admin = self.server.user("admin", role="admin")
        admin.send("user.ban", user="ada")
        self.assertEqual(admin.send("export.send", user="ada").result, {})
        (mail,) = eventually(lambda: self.server.mail("ada@example.org"))
        (path,) = re.findall(r"https://club\.example\.org(/v1/export\?token=\w+)", mail)
        for _ in range(2):
            self.assertEqual(self.server.anonymous.call("GET", path).json["user"], "ada")
        self.assertEqual(self.server.anonymous.call("GET", path[:-1]).refusal, (403, "bad_token"))
        self.assertNotIn(path[-64:].encode(), admin.call("GET", "/v1/export").body)
        self.server.run({"command": "user.erase", "user": "ada"})
        self.assertEqual(self.server.anonymous.call("GET", path).refusal, (403, "bad_token"))

    def test_the_report_is_the_operators(self):
        self.ada.send("activity.set", date="2026-03-02", steps=12345)
        answer = self.ada.call("GET", "/v1/report?from=2026-03-01&to=2026-03-07")
        wanted = self.server.tally("report", "--user=ada", "--out=-", "--from=2026-03-01", "--to=2026-03-07")
        self.assertEqual(answer.body.decode(), wanted)
        self.assertIn("12,345", wanted)
        self.assertEqual(self.ada.call("GET", "/v1/report?from=soon").status, 400)
        self.assertEqual(self.server.anonymous.call("GET", "/v1/report").status, 401)

        (day,) = self.ada.ask("health-range", **{"from": "2026-03-02", "to": "2026-03-02"}).result["days"]
        self.assertEqual(day, self.ada.ask("health-day", date="2026-03-02").result)

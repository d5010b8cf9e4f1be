"""Live streams: what they send, and that they end when the caller loses access."""

import socket
import unittest
from concurrent.futures import ThreadPoolExecutor

from serving import PASSWORD, PATIENCE, Server, eventually, moment


def texts(line):
    return [post["text"] for post in line["result"]["items"]]


class LiveTests(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server("--max-streams", "3"))
        self.host = self.server.user("host", role="organizer")
        self.ada = self.server.user("ada")
        self.server.show("s1", "ada")

    def wall(self, client, **fields):
        stream = client.live("feed", feed="wall:s1", **fields)
        self.assertIs(next(stream)["ok"], True)
        return stream

    def post(self, text, **fields):
        return self.host.send("post.publish", feed="wall:s1", text=text, **fields).json["position"]

    def test_it_sends_each_change_from_any_process_and_nothing_else(self):
        stream = self.wall(self.ada)
        self.assertEqual(stream.response.headers["Content-Type"], "text/event-stream")
        position = self.post("One\n\ndata: two")
        line = next(stream)
        self.assertEqual((line["position"], texts(line)), (position, ["One\n\ndata: two"]))
        self.ada.send("task.add", title="Nothing to do with the wall")
        self.server.run({"command": "post.publish", "feed": "wall:s1", "text": "Outside"})
        self.assertEqual(texts(next(stream))[0], "Outside")

    def test_it_ends_with_the_right_to_it(self):
        def relogged():
            return self.server.client(
                self.server.anonymous.send("login.open", login="ada", password=PASSWORD).result["token"]
            )

        def ends(stream, code, **command):
            # One commit, so that no refresh comes between the loss of access and the new post.
            self.server.run(command, {"command": "post.publish", "feed": "wall:s1", "text": "Not for them"})
            self.assertEqual([line.get("error", {}).get("code") for line in stream], [code], command)

        ends(self.wall(self.ada), "forbidden", command="show.dismiss", show="s1", user="ada")
        self.server.run({"command": "show.admit", "show": "s1", "user": "ada"})
        ends(self.wall(self.ada), "unauthenticated", command="login.close", token=self.ada.token)
        change = {"command": "password.change", "actor": "ada", "current": PASSWORD, "password": PASSWORD}
        ends(self.wall(relogged()), "unauthenticated", **change)
        ends(self.wall(relogged()), "unauthenticated", command="user.erase", user="ada")
        screen = self.server.client(self.host.send("display.add", show="s1", display="d").result["token"])
        ends(self.wall(screen), "unauthenticated", command="display.remove", display="d")
        self.assertEqual(screen.ask("feed", feed="wall:s1").status, 401)
        ends(self.wall(self.host), "forbidden", command="user.set-role", user="host", role="member")

    def test_viewers_of_one_query_each_see_what_is_theirs(self):
        screen = self.server.client(self.host.send("display.add", show="s1").result["token"])
        self.host.send("question.add", question="q", show="s1", text="?", choices=["a", "b"], correct=[1])
        host, ada, screen = (
            client.live("questions", show="s1", open=True) for client in (self.host, self.ada, screen)
        )
        for stream in (host, ada, screen):
            next(stream)
        self.host.send("question.open", question="q")
        keys = [next(stream)["result"]["items"][0].get("correct") for stream in (host, ada, screen)]
        self.assertEqual(keys, [[1], None, None])
        self.ada.send("quiz.answer", question="q", choice=0)
        self.assertEqual(next(ada)["result"]["items"][0]["answer"], {"choice": 0})
        self.host.send("question.close", question="q")
        self.assertEqual([next(stream)["result"]["items"] for stream in (host, screen)], [[], []])

    def test_the_servers_clock_closes_a_question(self):
        stream = self.ada.live("questions", show="s1")
        self.host.send("question.add", question="q", show="s1", text="?", seconds=5)
        self.server.run({"command": "question.open", "question": "q", "at": moment(seconds=-4.5)})
        states = (item["state"] for line in stream for item in line["result"]["items"])
        self.assertIn("closed", states)

    def test_a_client_that_does_not_read_holds_up_nobody_and_then_gets_the_latest(self):
        self.host.batch(*[{"command": "post.publish", "feed": "wall:s1", "text": "x" * 16_000}] * 60)
        slow, quick = self.wall(self.ada, limit=60), self.wall(self.host, limit=1)
        slow.connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        for number in range(25):
            self.post(f"{number:<16000}")
            self.assertEqual(int(texts(next(quick))[0]), number)
        self.post("Last")
        seen = next(count for count, line in enumerate(slow) if texts(line)[0] == "Last")
        self.assertLess(seen, 25)

    def test_a_user_holds_so_many_and_those_that_hung_up_do_not_count(self):
        streams = [self.wall(self.ada) for _ in range(3)]
        self.assertEqual(self.ada.live("feed", feed="wall:s1").status, 429)
        self.assertEqual(self.ada.live("feed", feed="wall:s1").response.headers["Retry-After"], "15")
        self.wall(self.host)
        streams[0].close()
        eventually(lambda: self.ada.live("feed", feed="wall:s1").status == 200)
        eventually(lambda: b"\ntallybook_live_streams 4\n" in self.host.call("GET", "/metrics").body)

    def test_stopping_ends_streams_and_loses_nothing_that_was_acknowledged(self):
        def write(writer):
            acknowledged = []
            try:
                while (answer := self.ada.send("task.add", title=f"By {writer}")).status == 200:
                    acknowledged.append(answer.result["task"])
            except OSError:
                pass
            return acknowledged

        stream = self.wall(self.ada)
        with ThreadPoolExecutor() as pool:
            written = pool.map(write, range(3), timeout=PATIENCE)
            eventually(lambda: self.host.ask("users").json["position"] > 60)
            self.server.stop()
            tasks = [task for acknowledged in written for task in acknowledged]
        self.assertEqual([line["error"]["reason"] for line in stream], ["stopping"])
        self.assertGreater(len(tasks), 30)
        self.server.run(*({"command": "task.complete", "actor": "ada", "task": task} for task in tasks))

"""Nodes, when their database, their network or one of them fails."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from .. import nodes
from ..cluster import cluster, url
from ..nodes import pair
from ..proxy import Interception, proxy
from ..tally import TIMEOUT, Violation, until
from ..workload import PROBE
from .fixtures import RigTest


def register(name):
    return {"command": "user.register", "id": f"id-of-{name}", "username": name}


class Rounds(RigTest):
    def test_a_round_loses_nothing(self):
        counts = nodes.run(self.tally, 0)
        self.assertEqual(counts["failovers"], 1)
        for what in "nodes killed", "connections cut", "commands refused as unavailable":
            self.assertGreater(counts[what], 0, what)

    def test_a_round_finds_what_an_asynchronous_standby_loses(self):
        with self.assertRaisesRegex(Violation, "another history|store_damaged|does not answer queries"):
            nodes.run(self.tally, 0, is_synchronous=False)


class NodeTest(RigTest):
    def node(self, log):
        node = self.enterContext(self.tally.in_new_folder())
        node.done("init", "--log", log)
        return node

    def assert_unavailable(self, replies):
        self.assertEqual([reply.get("error", {}).get("code") for reply in replies], ["unavailable"])


class OneServer(NodeTest):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(cluster())
        self.proxy = self.enterContext(proxy(self.server.folder))
        self.first, self.second = self.node(url(self.proxy.folder)), self.node(url(self.server.folder))

    def test_without_the_database_a_node_answers_queries_and_then_reconnects(self):
        with self.first.session("run", "-") as resident:
            self.assertTrue(resident.ask([register("ada")])[0]["ok"])
            self.server.kill()
            self.assert_unavailable(resident.ask([register("bob")]))
            self.assertEqual(resident.ask([PROBE])[0]["result"]["total"], 1)
            fresh = self.first.done("run", "-", lines=[PROBE])
            self.assertEqual(fresh.replies[0]["result"]["total"], 1)
            self.assertIn("Queries may miss what other nodes have written", fresh.errors)
            self.assertIn("lacks the subscriptions' cursors", self.first.done("backup", "copy").errors)

            self.server.start()
            self.second.done("run", "-", lines=[register("cyd")])
            until("it follows again", lambda: resident.ask([PROBE])[0]["position"] == 2)
            self.assertEqual(resident.ask([register("bob")])[0]["position"], 3)

    def test_a_commit_whose_answer_was_lost_is_settled_by_its_id(self):
        self.proxy.interception = Interception(b"id-of-ada", "all")
        self.assert_unavailable(self.first.run("run", "-", lines=[register("ada")]).replies)
        self.assertEqual(self.server.sql("select max(position) from tallybook.commits"), "1")
        replies = [
            node.done("run", "-", lines=[register("ada")]).replies for node in (self.second, self.first)
        ]
        self.assertEqual(replies[0], replies[1])
        self.assertEqual((replies[0][0]["duplicate"], replies[0][0]["position"]), (True, 1))

    def test_a_node_that_falls_silent_with_the_lock_is_timed_out(self):
        self.server.sql("alter database postgres set tallybook.timeout = '2s'")
        for position, delivers in enumerate(["nothing", "part"], 1):
            self.proxy.interception = interception = Interception(b"id-of-ada", delivers)
            with self.subTest(delivers), ThreadPoolExecutor(1) as thread:
                hung = thread.submit(self.first.run, "run", "-", lines=[register("ada")])
                self.assertTrue(interception.reached.wait(TIMEOUT))
                replies = self.second.done("run", "-", lines=[register(f"bob{position}")]).replies
                self.assertEqual(replies[0]["position"], position)
                self.assert_unavailable(hung.result().replies)
        log = (self.server.folder / "log").read_text()
        self.assertRegex(log, r"(?s)idle-session timeout.*due to administrator command")
        self.assertEqual(self.first.done("run", "-", lines=[register("ada")]).replies[0]["position"], 3)

    def test_a_role_with_a_password_and_few_rights_will_do_and_the_password_stays_out(self):
        self.server.sql(
            "create role app login password 'hunter2'; grant usage on schema tallybook to app; "
            "grant select, insert, update, delete on all tables in schema tallybook to app"
        )
        (self.server.data / "pg_hba.conf").write_text("local all app scram-sha-256\nlocal all all trust\n")
        self.server.kill()
        self.server.start()
        log = url(self.server.folder, user="app")
        wrong = replace(self.tally, settings={"PGPASSWORD": "hunter3"}).run("init", "--log", log)
        self.assertIn("password authentication failed", wrong.errors)
        right = replace(self.tally, settings={"PGPASSWORD": "hunter2"})
        runs = [right.done("init", "--log", log), right.done("run", "-", lines=[register("ada")])]
        self.assertNotIn("hunter", str([wrong, *runs, right.done("status")]))
        for path in self.tally.store.rglob("*"):
            self.assertFalse(path.is_file() and b"hunter2" in path.read_bytes(), path)


class Erasure(NodeTest):
    def test_the_databases_files_hold_a_key_for_as_long_as_the_manual_says(self):
        server = self.enterContext(cluster(wal_recycle="off"))
        node = self.node(url(server.folder))
        node.done("run", "-", lines=[{**register("ada"), "user": "ada"}, register("bob")])
        key = (node.store / "keys").read_bytes()[128 + 66 :][:32]

        def places():
            files = (path for path in server.data.rglob("*") if path.is_file())
            return {path.relative_to(server.data).parts[0] for path in files if key in path.read_bytes()}

        server.sql("analyze")
        server.sql("checkpoint")
        self.assertEqual(places(), {"base", "pg_wal"})
        node.done("do", "user.erase", "--user", "ada")
        self.assertEqual(places(), {"pg_wal"})
        server.sql("select pg_switch_wal()")
        server.sql("checkpoint")
        self.assertEqual(places(), set())


class Standby(NodeTest):
    def test_nothing_is_acknowledged_that_the_standby_lacks(self):
        servers = self.enterContext(pair())
        # Neither a lax setting nor an operator who ends the wait may get a command acknowledged.
        servers.primary.sql("alter database postgres set synchronous_commit = off")
        servers.primary.sql("alter database postgres set client_min_messages = error")
        node = self.node(url(servers.primary.folder, servers.standby.folder))
        servers.replication.flowing.clear()
        # The second attempt writes nothing of its own: it finds the first one's commit on the primary.
        for _ in range(2):
            with ThreadPoolExecutor(1) as thread:
                sent = thread.submit(node.run, "run", "-", lines=[register("ada")])
                until("it waits or ends", lambda: sent.done() or servers.has_commit_waiting())  # noqa: B023
                servers.primary.sql(
                    "select pg_cancel_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'"
                )
                self.assert_unavailable(sent.result().replies)
        servers.replication.flowing.set()
        self.assertTrue(node.done("run", "-", lines=[register("ada")]).replies[0]["duplicate"])
        servers.fail_over()
        self.assertEqual(node.done("run", "-", lines=[register("bob")]).replies[0]["position"], 2)

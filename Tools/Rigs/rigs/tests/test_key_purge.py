"""An erased key leaves the files of PostgreSQL's table, for roles that are no superusers."""

import subprocess

from ..cluster import cluster, url
from ..oracle import check_purged
from ..tally import TIMEOUT
from ..workload import secret
from .fixtures import RigTest


class KeyPurge(RigTest):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(cluster(fsync="off", autovacuum="off"))
        self.server.sql(
            "create role maker login; create role app login; grant create on database postgres to maker"
        )
        self.tally.done("init", "--log", url(self.server.folder, user="maker"))
        self.server.sql(
            "grant usage on schema tallybook to app;"
            "grant select, insert, update, delete on all tables in schema tallybook to app"
        )
        self.other = self.enterContext(self.tally.in_new_folder())
        self.other.done("init", "--log", url(self.server.folder, user="app"))
        for user in ("ada", "bob"):
            self.tally.done("do", "user.register", "--user", user, "--username", secret(user))
        self.key = (self.tally.store / "keys").read_bytes()[128 + 66 : 128 + 98]
        self.assertTrue(self.is_key_kept())

    def is_key_kept(self):
        self.server.sql("checkpoint")
        return any(self.key in path.read_bytes() for path in self.server.data.glob("base/*/*"))

    def table_file(self):
        return self.server.sql("select pg_relation_filepath('tallybook.keys')")

    def erase(self):
        return self.other.done("do", "user.erase", "--user", "ada")

    def test_one_rewrite_serves_all_nodes_and_each_purges_its_own_files(self):
        self.assertEqual(self.erase().errors, "")
        self.assertFalse(self.is_key_kept())
        rewritten = self.table_file()
        self.assertEqual(self.tally.done("log").errors, "")
        check_purged(self.tally.store, ["ada"])
        self.assertEqual(self.table_file(), rewritten)
        self.tally.done("audit", "verify")

    def test_it_stays_pending_while_an_older_transaction_is_open(self):
        call = ["psql", "-XAtq", self.server.url]
        with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as reader:
            print("begin isolation level repeatable read; select 1;", file=reader.stdin, flush=True)
            assert reader.stdout
            reader.stdout.readline()
            self.assertIn("from before the erasure is still open", self.erase().errors)
            self.assertEqual(self.other.done("status", "--json").replies[0]["purge"]["left"], "database")
            reader.communicate("commit;", timeout=TIMEOUT)
        self.other.done("query", "users")
        self.assertFalse(self.is_key_kept())

    def test_tables_of_the_first_version_get_the_function_from_their_owner(self):
        self.server.sql("drop function tallybook.purge_keys; drop table tallybook.purges")
        self.assertIn("only the tables' owner", self.erase().errors)
        self.tally.done("query", "users")
        self.assertFalse(self.is_key_kept())
        self.assertEqual(self.other.done("query", "users").errors, "")

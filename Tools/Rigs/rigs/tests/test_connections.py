"""Nodes on a hosted database: with TLS, a pooler, server warnings and few privileges."""

import os
import select
import shutil
import socket
import ssl
import subprocess
import threading
import unittest
from contextlib import contextmanager, suppress

from ..cluster import SOCKET, USER, cluster, private_folder, url
from ..tally import until
from ..workload import PROBE
from .fixtures import RigTest

RECORD = 16384
PGBOUNCER = shutil.which("pgbouncer", path=f"{os.defpath}:/usr/sbin")


def register(name):
    return {"command": "user.register", "username": name}


def relay(client, context, folder):
    """Gathers each answer, and sends it so that its last TLS record is a full one."""
    with suppress(OSError), client, socket.socket(socket.AF_UNIX) as server:
        client.recv(8)
        client.sendall(b"S")
        server.connect(str(folder / SOCKET))
        with context.wrap_socket(client, server_side=True) as secure:
            held = b""
            while True:
                ready = select.select([secure, server], [], [], 0.05 if held else None)[0]
                if not ready:
                    secure.sendall(held[: len(held) % RECORD])
                    secure.sendall(held[len(held) % RECORD :])
                    held = b""
                for end in ready:
                    if not (data := end.recv(4 * RECORD)):
                        return
                    if end is server:
                        held += data
                    else:
                        server.sendall(data)


@contextmanager
def tls_proxy(folder):
    """Gives the URL of a proxy on loopback, for the server whose socket is in the folder."""
    pem = folder / "proxy.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*request, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(
                    target=relay, args=(listener.accept()[0], context, folder), daemon=True
                ).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"postgresql://{USER}@127.0.0.1:{listener.getsockname()[1]}/postgres?sslmode=require&gssencmode=disable"
        listener.shutdown(socket.SHUT_RDWR)


@contextmanager
def pooler(server, mode):
    """Gives the URL of a PgBouncer that listens on a socket in its own folder."""
    with private_folder() as folder:
        (folder / "users").write_text(f'"{USER}" ""\n')
        (folder / "ini").write_text(
            f"[databases]\npostgres = host={server.folder} port=5432\n[pgbouncer]\nlisten_port = 5432\n"
            f"unix_socket_dir = {folder}\nauth_type = trust\nauth_file = {folder}/users\npool_mode = {mode}\n"
        )
        owner = ["-u", "nobody"] if os.geteuid() == 0 else []
        with subprocess.Popen([str(PGBOUNCER), "-q", *owner, str(folder / "ini")]) as process:
            try:
                until("the pooler listens", (folder / SOCKET).exists)
                yield url(folder)
            finally:
                process.kill()


class Connections(RigTest):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(cluster())

    def node(self, log):
        node = self.enterContext(self.tally.in_new_folder())
        node.done("init", "--log", log)
        return node

    def test_an_answer_that_ends_in_a_full_tls_record_is_read(self):
        writer, reader = (
            self.node(self.server.url),
            self.node(self.enterContext(tls_proxy(self.server.folder))),
        )
        with writer.session("run", "-") as session:
            for number in range(80):
                session.ask([register(f"user{number}")])
        run = reader.done("run", "-", lines=[PROBE])
        self.assertEqual((run.errors, run.replies[0]["position"]), ("", 80))

    def test_a_warning_does_not_fail_a_command(self):
        node = self.node(self.server.url)
        self.server.sql(
            "create function nag() returns trigger language plpgsql as "
            "$$ begin raise warning 'the disk is filling up'; return new; end $$; "
            "create trigger nag before insert on tallybook.commits for each row execute function nag()"
        )
        self.assertEqual(node.done("run", "-", lines=[register("ada")]).replies[0]["position"], 1)

    @unittest.skipUnless(PGBOUNCER, "Install pgbouncer.")
    def test_a_pool_of_sessions_will_do_and_one_of_transactions_is_named(self):
        with pooler(self.server, "session") as log:
            self.node(log).done("run", "-", lines=[register("ada")])
        with pooler(self.server, "transaction") as log:
            self.assertIn("pool_mode = session", self.tally.run("init", "--log", log).errors)

    def test_a_role_that_is_no_superuser_makes_the_book_and_sets_the_timeout(self):
        self.server.sql("create role app login; grant create on database postgres to app")
        log = url(self.server.folder, user="app")
        node = self.node(log)
        self.server.sql(
            "set role app; insert into tallybook.settings values ('timeout', '7s'); "
            "create table tallybook.seen (timeout text); "
            "create function tallybook.note() returns trigger language plpgsql as $$ begin "
            "insert into tallybook.seen values (current_setting('idle_session_timeout')); "
            "return new; end $$; create trigger note before insert on tallybook.commits "
            "for each row execute function tallybook.note()"
        )
        node.done("run", "-", lines=[register("ada")])
        self.node(f"{log}&options=-c%20tallybook.timeout%3D9s").done("run", "-", lines=[register("bob")])
        self.assertEqual(self.server.sql("select * from tallybook.seen order by 1").split(), ["7s", "9s"])

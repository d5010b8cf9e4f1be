"""schemathesis holds the server to its own /openapi.json. With THOROUGH=1 it takes some minutes over it."""

import json
import os
import re
import subprocess
import sys
import unittest
from datetime import UTC, datetime, timedelta
from pathlib import Path

import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks
from serving import Server

PERMISSIONS = Path(__file__).resolve().parents[3] / "Tests" / "Features" / "Permissions"
SETTINGS = """
warnings = false
suppress-health-check = ["all"]
# A position that never comes takes five seconds.
parameters = { minPosition = 0 }
# A request that fits its schema may still break a rule of the domain.
checks.positive_data_acceptance.enabled = false
# What is too long is a 413, which schemathesis does not expect of itself.
checks.negative_data_rejection.expected-statuses = [400, 401, 403, 404, 405, 409, 413, 422]

# A batch is accepted whatever its lines are, and answers each with its own refusal.
[[operations]]
include-path = "/v1/batch"
checks.negative_data_rejection.enabled = false
"""


def lines_of(name):
    """A file of the permission tests, with its times shifted so that noon is now. `$me` stays in."""

    def moved(found):
        if len(found[0]) == 10:
            return (datetime.fromisoformat(found[0]) + timedelta(hours=12) + shift).date().isoformat()
        return (datetime.fromisoformat(found[0]) + shift).isoformat()

    shift = datetime.now(UTC) - datetime(2026, 6, 1, 12, tzinfo=UTC)
    text = re.sub(r"\d{4}-\d\d-\d\d(T[\d:]+Z)?", moved, (PERMISSIONS / name).read_text())
    return [line for line in text.splitlines() if line and not line.startswith("#")]


class DescriptionTests(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Server("--no-rate-limits"))
        self.location = f"{self.server.url}/openapi.json"

    def test_made_up_requests_get_no_server_error_and_no_answer_that_is_not_described(self):
        admin = self.server.user("admin", role="admin")
        # A stream never ends, and after a logout every request would get 401.
        self.fuzz(admin, "--exclude-path-regex", "^/v1/(live|batch)|login.close")
        self.assertEqual(admin.ask("users").status, 200)
        # It comes last, since a batch may log out too.
        self.fuzz(admin, "--include-path", "/v1/batch")

    def fuzz(self, client, *options):
        (self.server.folder / "schemathesis.toml").write_text(SETTINGS)
        command = [Path(sys.executable).with_name("schemathesis"), "run", self.location, *options]
        command += ["--header", f"Authorization: Bearer {client.token}"]
        if os.environ.get("THOROUGH"):
            command += ["--phases", "coverage,fuzzing", "--max-examples", "25"]
        else:
            command += ["--phases", "fuzzing", "--max-examples", "2", "--generation-deterministic"]
        done = subprocess.run(command, cwd=self.server.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_real_results_are_as_described(self):
        """Made-up ids seldom exist, so this sends the permission tests' requests, on their data."""
        users = ["member", "attendee", "organizer", "admin"]
        stage = dict.fromkeys(line.replace("$me", user) for line in lines_of("stage.txt") for user in users)
        login = {"command": "login.open", "provider": "apple", "subject": "admin"}
        token = self.server.run(
            *map(json.loads, stage), {"command": "show.admit", "show": "s1", "user": "admin"}, login
        )[-1]["token"]
        description = schemathesis.openapi.from_url(self.location)
        paths = description.raw_schema["paths"]
        accepted = set()

        def call(method, path, **request):
            case = description[path][method].Case(**request)
            answer = case.call_and_validate(
                headers={"Authorization": f"Bearer {token}"},
                checks=[
                    not_a_server_error,
                    checks.status_code_conformance,
                    checks.response_schema_conformance,
                ],
            )
            if answer.status_code == 200:
                accepted.add(path)

        tables = sorted((PERMISSIONS / "Tables").iterdir())
        lines = [line for table in tables for line in lines_of(table)]
        rows = [line.replace("$me", "admin").split(maxsplit=7)[6:] for line in lines]
        for name, fields in rows:
            if (path := f"/v1/queries/{name}") in paths:
                call("GET", path, query=json.loads(fields))
        call("GET", "/v1/changes")
        self.assertEqual(
            {path for path in paths if path.startswith(("/v1/queries/", "/v1/changes"))}, accepted
        )
        for name, fields in sorted(rows, key=lambda row: row[0] == "login.close"):
            if (path := f"/v1/commands/{name}") in paths:
                call("POST", path, body=json.loads(fields), media_type="application/json")
        self.assertGreater(len(accepted), 150)
        self.assertIn("/v1/commands/login.close", accepted)

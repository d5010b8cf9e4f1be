"""A throwaway PostgreSQL server."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from .disk import BUILD
from .measure import BenchmarkError


@contextmanager
def database(**settings: object) -> Iterator[str]:
    """The URL of a new server, with PostgreSQL's own settings but for these."""
    options = [f"--{name}={value}" for name, value in settings.items()]
    # It lasts until its input is closed.
    command = ["sh", "-c", 'echo "$TALLYBOOK_TEST_DATABASE"; cat']
    call = [str(BUILD.parent / "Tools/with-postgres"), *options, *command]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        if not (process.stdout and (url := process.stdout.readline().strip())):
            raise BenchmarkError("PostgreSQL did not start")
        yield url

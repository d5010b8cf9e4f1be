"""Queries a store without pause from another process, while a step runs."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from .disk import record_read
from .oracle import Oracle
from .tally import Session, Tally, Violation, during, finish, require


@contextmanager
def concurrent_reader(tally: Tally, oracle: Oracle, journal: Path | None = None) -> Iterator[None]:
    """Each query must succeed even if the step fails, and show all that was acknowledged or read before.

    The reader writes the views too. A journal gets those writes, and each new position that it has read.
    """
    known, is_over = oracle.copy(), Event()
    queries = known.queries()

    def read(session: Session) -> None:
        with during("in a reader beside it"):
            replies = session.ask(queries)
            if len(replies) < len(queries):
                raise Violation(f"A reader has ended: {finish(session.process)}")
            known.check_answers(queries, replies)
        if replies[-1]["position"] > known.position:
            known.last_read = replies[-1]["position"]
            if journal:
                record_read(journal, known.last_read)

    def keep_reading(session: Session) -> None:
        while not is_over.is_set():
            read(session)

    recorded = tally.on(journal=journal, silent=1) if journal else tally
    with recorded.session("run", "-") as session, ThreadPoolExecutor(1) as thread:
        read(session)
        reading = thread.submit(keep_reading, session)
        try:
            yield
        finally:
            is_over.set()
        reading.result()
        read(session)
        ended = finish(session.process)
        require(ended.status == 0, "A reader ends with the wrong status", ended)

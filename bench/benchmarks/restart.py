"""A restart after kill -9 with 10,000 LIVE tables, and the requests of the dashboard then."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from ..figure import Figure
from ..lab import Lab
from ..postgres import Postgres, start_postgres
from ..processes import Stopwatch
from ..service import run_service

PAGES = {"the list of jobs": "/api/jobs", "a job's page": "/api/jobs/j?limit=100",
         "the metrics": "/metrics"}


def start_postgres_with_many_locks(folder: Path) -> contextlib.AbstractContextManager[Postgres]:
    return start_postgres(folder, "max_locks_per_transaction=1024")


START_SOURCE = start_postgres_with_many_locks


def run(lab: Lab) -> Iterator[Figure]:
    count = lab.scaled(10_000)
    lab.source.load("BEGIN;" + "".join(
        f"CREATE TABLE t{number} (id int PRIMARY KEY, n int); INSERT INTO t{number} VALUES (1, 0);"
        for number in range(count)) + "COMMIT")
    times: dict[str, list[float]] = {name: [] for name in ["ready", "a new change", *PAGES]}
    with lab.scratch() as folder:
        with run_service(folder) as service:
            watch = Stopwatch()
            service.create_job(lab.source.url)
            service.wait_for_job()
            yield Figure("first copy", [watch.seconds()], "s")
        for _ in range(lab.runs):
            lab.source.sql("UPDATE t0 SET n = n + 1")
            watch = Stopwatch()
            with run_service(folder) as service:
                times["ready"].append(watch.seconds())
                service.wait_for_job()
                times["a new change"].append(watch.seconds())
                lab.require_same(service.replica, "SELECT n FROM t0")
                for name, path in PAGES.items():
                    watch = Stopwatch()
                    service.get(path)
                    times[name].append(watch.seconds())
                peak = service.peak_megabytes()

    yield Figure("until ready", times["ready"], "s", at_most=2)
    yield Figure("until a new change is in", times["a new change"], "s")
    for name in PAGES:
        yield Figure(name, times[name], "s", at_most=0.5)
    yield Figure("peak memory", [peak], "MB")
